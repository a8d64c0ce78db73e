use serde_json::{Value, json};

use super::*;

fn showing(components: Value, data: Value) -> TestScreen {
    let surface = json!({"surfaceId": "s", "components": components, "dataModel": data});
    let mut screen = TestScreen::new();
    screen.push(&json!({"version": "1.0", "createSurface": surface}).to_string()).unwrap();
    screen
}

fn text(id: &str, text: impl Into<Value>) -> Value {
    json!({"id": id, "component": "Text", "text": text.into()})
}

fn button(id: &str, child: &str, context: Value) -> Value {
    json!({"id": id, "component": "Button", "child": child, "action": {"event": {"name": id, "context": context}}})
}

fn context(screen: &mut TestScreen) -> Value {
    serde_json::from_str(&screen.take_action().unwrap().context_json).unwrap()
}

#[test]
fn the_example_form_is_filled_in_and_sent() {
    let mut screen = TestScreen::new();
    screen.push(include_str!("../../../examples/form.jsonl")).unwrap();
    let refusal = screen.tap("#book").unwrap_err().reason;
    assert!(
        refusal.contains("Tell us who the table is for.") && refusal.contains("Slider \"Guests\"")
    );
    screen.type_text("Name", "Ada").unwrap();
    screen.type_text("Guests", "4").unwrap();
    screen.type_text("Date and time", "2030-06-15T20:00").unwrap();
    screen.tap("Bar").unwrap();
    screen.tap("Remind me on the day").unwrap();
    assert_eq!(screen.find("Seating").unwrap().value.unwrap(), "Bar");
    screen.find("4 guests on Saturday 15 June. Free to cancel.").unwrap();
    screen.tap("#book").unwrap();
    let expected = json!({
        "name": "Ada", "guests": 4, "when": "2030-06-15T20:00:00+00:00", "seating": ["bar"], "reminder": false
    });
    assert_eq!(context(&mut screen), expected);
    assert!(screen.take_action().unwrap_err().reason.starts_with("no action is waiting"));
}

#[test]
fn a_row_is_named_by_a_text_near_it_even_far_down_a_long_list() {
    let components = json!([
        {"id": "root", "component": "List", "children": {"componentId": "row", "path": "/rows"}},
        {"id": "row", "component": "Row", "children": ["name", "delete"]},
        text("name", json!({"@path": "name"})),
        button("delete", "label", json!({"name": {"@path": "name"}})),
        text("label", "Delete"),
    ]);
    let rows = Vec::from_iter((0..2000).map(|n| json!({"name": format!("Row {n}")})));
    let mut screen = showing(components, json!({"rows": rows}));
    assert!(screen.tap("Delete").unwrap_err().reason.contains("elements read \"Delete\""));
    for name in ["Row 1999", "Row 3", "Row 1000"] {
        screen.tap(Query::near("Delete", name)).unwrap();
        assert_eq!(context(&mut screen), json!({"name": name}));
    }
    assert_eq!(screen.find_all("Row 2000"), []);
}

#[test]
fn only_what_the_user_could_reach_is_found() {
    let tabs = json!([{"title": "One", "child": "modal"}, {"title": "Two", "child": "link"}]);
    let components = json!([
        {"id": "root", "component": "Tabs", "tabs": tabs},
        {"id": "modal", "component": "Modal", "trigger": "open", "content": "inside"},
        text("open", "More"),
        text("inside", "Details"),
        text("link", "See [the **terms**](https://a.test/terms)."),
    ]);
    let mut screen = showing(components, json!({}));
    let reach = |screen: &mut TestScreen| {
        ["More", "Details", "the terms"].map(|text| screen.find(text).is_ok())
    };
    assert_eq!(reach(&mut screen), [true, false, false]);
    screen.tap("More").unwrap();
    assert_eq!(reach(&mut screen), [false, true, false]);
    assert!(screen.tap("Details").unwrap_err().reason.contains("does nothing"));
    screen.close_modal().unwrap();
    screen.tap("Two").unwrap();
    assert_eq!(reach(&mut screen), [false, false, true]);
    screen.tap("the terms").unwrap();
    assert_eq!(screen.events().take(None).unwrap().to_string(), "https://a.test/terms");
}

#[test]
fn it_follows_the_app_s_surfaces_and_shows_what_the_app_reports() {
    let app = showing(json!([button("root", "label", json!({})), text("label", "Go")]), json!({}));
    let mut screen = TestScreen::showing(app.surfaces(), Selection::All);
    screen.tap("Go").unwrap();
    assert!(app.events().take(None).is_none());
    screen.events().take(None).unwrap().refuse("offline");
    assert_eq!(screen.take_failures(), ["offline"]);
    app.surfaces().update(|engine| engine.reset());
    assert!(screen.find("Go").unwrap_err().reason.ends_with("(nothing)"));
}

#[test]
fn an_app_s_own_component_is_driven_as_its_script_would() {
    let common = |name| json!({"$ref": format!("common_types.json#/$defs/{name}")});
    let properties = json!({"stars": common("DynamicNumber"), "onRate": common("Action")});
    let catalog = json!({"catalogId": "c", "protocolVersion": "1.0", "components": {"Rating": {"properties": properties}}});
    let action = json!({"event": {"name": "rate", "context": {"stars": {"@path": "/stars"}}}});
    let rating = json!({"id": "root", "component": "Rating", "stars": {"@path": "/stars"}, "onRate": action});
    let mut screen = TestScreen::new();
    screen.surfaces().update(|engine| engine.register_catalog(&catalog.to_string(), "")).unwrap();
    let surface = json!({"surfaceId": "s", "catalogId": "c", "components": [rating]});
    screen.push(&json!({"version": "1.0", "createSurface": surface}).to_string()).unwrap();
    screen.set_property("#root", "stars", "4").unwrap();
    screen.trigger("#root", "onRate").unwrap();
    assert_eq!(context(&mut screen), json!({"stars": 4}));
}

#[test]
fn what_is_hidden_is_out_of_reach() {
    for (is_visible, found) in [(true, 1), (false, 0)] {
        let card =
            json!({"id": "root", "component": "Card", "child": "note", "visible": is_visible});
        let mut screen = showing(json!([card, text("note", "Late")]), json!({}));
        assert_eq!(screen.find_all("Late").len(), found);
    }
}

#[test]
fn figures_messages_and_any_line_of_a_log_are_found_by_their_words() {
    let lines = Vec::from_iter((0..2000).map(|line| format!("line {line}")));
    let components = json!([
        {"id": "root", "component": "Grid", "children": ["m", "p", "b", "a", "c", "log"]},
        {"id": "m", "component": "Metric", "label": "Orders", "value": 1284},
        {"id": "p", "component": "Progress", "label": "Upload", "value": 42},
        {"id": "b", "component": "Badge", "text": "Paid"},
        {"id": "a", "component": "Alert", "text": "**Late** again"},
        {"id": "c", "component": "Code", "text": "ls *"},
        {"id": "log", "component": "Log", "lines": lines},
    ]);
    let mut screen = showing(components, json!({}));
    assert_eq!(screen.find("Orders").unwrap().value.unwrap(), "1,284");
    assert_eq!(screen.find("Upload").unwrap().value.unwrap(), "42");
    assert_eq!(screen.find("#log").unwrap().label, "line 1999");
    for (words, component) in
        [("Paid", "Badge"), ("Late again", "Alert"), ("ls *", "Code"), ("line 700", "Log")]
    {
        let found = screen.find(words).unwrap();
        assert_eq!((&*found.label, &*found.component), (words, component));
    }
}

#[test]
fn a_table_is_sorted_searched_and_tapped() {
    let row = |id| json!({"id": id, "name": format!("Row {id}"), "state": "Open"});
    let action = json!({"event": {"name": "open", "context": {"id": {"@path": "id"}}}});
    let table = json!({"id": "root", "component": "Table", "columns": ["name", "state"],
        "rows": {"@path": "/rows"}, "action": action});
    let mut screen = showing(json!([table]), json!({"rows": Value::from_iter((0..2000).map(row))}));
    screen.tap("Name").unwrap();
    screen.tap("Name").unwrap();
    assert_eq!(screen.find("Name").unwrap().value.unwrap(), "descending");
    assert_eq!(screen.find_all("Open")[0].value.as_deref(), Some("Row 1999, Open"));
    screen.tap("Row 7").unwrap();
    assert_eq!(context(&mut screen), json!({"id": 7}));
    screen.tap(Query::near("Open", "Row 1200")).unwrap();
    assert_eq!(context(&mut screen), json!({"id": 1200}));
    assert!(screen.tap("#root").unwrap_err().reason.contains("does nothing"));
}

#[test]
fn a_point_of_a_chart_is_read_and_tapped() {
    let action = json!({"event": {"name": "open", "context": {"id": {"@path": "id"}}}});
    let data =
        json!([{"id": 1, "label": "Rent", "value": 1200}, {"id": 2, "label": "Food", "value": 80}]);
    let chart = json!({"id": "root", "component": "Chart", "type": "pie", "data": data,
        "title": "Spending", "action": action});
    let mut screen = showing(json!([chart]), json!({}));
    assert_eq!(screen.find("Spending").unwrap().component, "Chart");
    assert_eq!(screen.find("Rent").unwrap().value.unwrap(), "Rent, 1,200");
    screen.tap("Food").unwrap();
    assert_eq!(context(&mut screen), json!({"id": 2}));
}
