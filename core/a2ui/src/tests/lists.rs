use super::*;

fn list_of(rows: Value) -> Screen {
    let components = json!([
        {"id": "root", "component": "List", "children": {"componentId": "row", "path": "/rows"}},
        column("row", json!(["name", "note"])),
        field("name", bind("name")),
        field("note", json!("")),
    ]);
    Screen::showing(&surface(components, json!({"rows": rows})))
}

fn rows(numbers: impl IntoIterator<Item = i32>) -> Value {
    numbers.into_iter().map(|n| json!({"name": format!("row {n}")})).collect()
}

fn positions(screen: &Screen) -> Vec<u64> {
    screen.props("List")["at"].as_array().unwrap().iter().map(|at| at.as_u64().unwrap()).collect()
}

fn scroll(screen: &mut Screen, start: usize, end: usize, keep: Option<u64>) -> Value {
    screen.say(
        json!({"t": "window", "k": screen.key("List"), "start": start, "end": end, "keep": keep}),
    );
    screen.sync()
}

#[test]
fn only_a_window_of_a_long_list_is_resolved_but_the_outline_has_every_row() {
    let mut screen = list_of(rows(0..5000));
    assert_eq!((&screen.props("List")["total"], screen.keys("Column").len()), (&json!(5000), 40));
    assert_eq!(screen.push(&write("/rows/4000/name", json!("unseen"))), Value::Null);
    scroll(&mut screen, 3990, 4050, None);
    assert_eq!(
        (positions(&screen), &screen.values("TextField", "value")[20]),
        ((3990..4050).collect(), &json!("unseen"))
    );
    assert_eq!(
        screen.push(&write("/rows/4001/name", json!("seen")))["nodes"].as_array().unwrap().len(),
        1
    );
    scroll(&mut screen, 4990, usize::MAX, None);
    assert_eq!(positions(&screen), (4500..5000).collect::<Vec<_>>());
    assert_eq!(screen.engine.outline(None).unwrap().lines().count(), 2 + 3 * 5000);
}

#[test]
fn the_window_and_the_focused_row_follow_their_rows() {
    let mut screen = list_of(rows(0..1000));
    let focused = screen.keys("Column")[3];
    scroll(&mut screen, 500, 540, Some(focused));
    let keys = screen.keys("Column");
    let frame = screen.push(&write("/rows", rows(-7..1000)));
    assert_eq!((screen.keys("Column"), keys[0]), (keys, focused));
    assert_eq!(positions(&screen), [10].into_iter().chain(507..547).collect::<Vec<_>>());
    assert_eq!(frame["nodes"].as_array().unwrap().len(), 1, "only the list itself changes");
}

#[test]
fn a_list_that_grows_past_the_threshold_drops_no_row_and_one_that_shrinks_is_whole() {
    let mut screen = list_of(rows(0..100));
    assert_eq!(screen.push(&write("/rows/-", json!({"name": "new"})))["drop"], Value::Null);
    screen.push(&write("/rows", rows(0..3)));
    assert_eq!((screen.keys("Column").len(), screen.props("List")), (3, &json!({})));
}

#[test]
fn the_row_being_edited_stays_itself_when_the_agent_inserts_above_it() {
    let with_ids = |numbers: &[i32], name: &str| {
        numbers.iter().map(|n| json!({"id": n, "name": name})).collect::<Value>()
    };
    let ticking = |numbers: &[i32], price: i32| {
        numbers
            .iter()
            .map(|n| json!({"name": "x", "itemId": n, "price": price + n}))
            .collect::<Value>()
    };
    for (before, after, edited, moved_to) in [
        (rows(1..4), rows(0..4), 1, 2),
        (rows(1..4), rows(0..4), 0, 1),
        (rows(1..4), rows(2..4), 2, 1),
        (with_ids(&[1, 2, 3], "old"), with_ids(&[3, 9, 2, 1], "new"), 0, 3),
        (ticking(&[1, 2, 3], 100), ticking(&[0, 1, 2, 3], 200), 1, 2),
    ] {
        let mut screen = list_of(before);
        let (name, note) =
            (screen.keys("TextField")[2 * edited], screen.keys("TextField")[2 * edited + 1]);
        let typed = format!("{}!", screen.nodes[&name]["p"]["value"].as_str().unwrap());
        screen.enter(name, typed);
        screen.enter(note, "local");
        // The next keystroke is already on its way when the list changes.
        screen.engine.push(&write("/rows", after.clone()), Mode::Lenient).unwrap();
        screen.enter(name, "in flight");
        assert_eq!(screen.keys("TextField")[2 * moved_to..][..2], [name, note], "{after}");
        assert_eq!(data_of(&screen.engine)["rows"][moved_to]["name"], "in flight");
        screen.reload();
        assert_eq!(screen.values("TextField", "value")[2 * moved_to + 1], "local");
    }
}

#[test]
fn a_new_row_does_not_inherit_the_state_of_a_deleted_one() {
    let mut screen = list_of(json!([{"id": 1}, {"id": 2}]));
    screen.enter(screen.keys("TextField")[3], "local");
    screen.push(&write("/rows", json!([{"id": 1}])));
    screen.push(&write("/rows/1", json!({"id": 3})));
    assert_eq!(screen.values("TextField", "value"), ["", "", "", ""]);
}

#[test]
fn rows_sent_as_json_text_keep_their_nodes_too() {
    let rows = |json: &str| json!([{"key": "rows", "valueString": json}]);
    let template = json!({"template": {"componentId": "row", "dataBinding": "/rows"}});
    let components = json!([
        {"id": "root", "component": {"List": {"children": template}}},
        {"id": "row", "component": {"Text": {"text": {"path": "id"}}}},
    ]);
    let mut screen = Screen::showing(&surface_v08(components, rows(r#"[{"id":"b"}]"#)));
    let key = screen.key("Text");
    let contents = rows(r#"[{"id":"a"},{"id":"b"}]"#);
    screen.push(&json!({"dataModelUpdate": {"surfaceId": "s", "contents": contents}}).to_string());
    assert_eq!((screen.texts(), screen.keys("Text")[1]), (vec![json!("a"), json!("b")], key));
}
