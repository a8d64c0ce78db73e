//! What a model writes in Express on its later turns, when its surface exists.

use serde_json::json;

use super::express::block;
use super::*;

const FORM: &str = r#"surface("s", sendDataModel=true)
    $/name = ""; $/items = ["Milk"]
    root = Column([TextField("Name", $/name), List(_template($/items, Text($))), status])
    status = Text("Waiting")"#;

fn filled_form() -> Screen {
    let mut screen = Screen::showing(&block(FORM));
    screen.enter(screen.key("TextField"), "Ada");
    screen
}

fn push_cleanly(screen: &mut Screen, statements: &str) {
    assert_eq!(screen.engine.push(&block(statements), Mode::Lenient).unwrap().warnings, []);
    screen.sync();
}

#[test]
fn a_write_changes_only_its_own_path() {
    let mut screen = filled_form();
    push_cleanly(&mut screen, "$/items/1 = \"Tea\"\n$/total = 2");
    assert_eq!(
        data_of(&screen.engine),
        json!({"name": "Ada", "items": ["Milk", "Tea"], "total": 2})
    );
}

#[test]
fn one_component_can_be_replaced_without_naming_the_only_surface() {
    let mut screen = filled_form();
    push_cleanly(&mut screen, r#"status = Card("Done")"#);
    assert_eq!(screen.texts(), ["Milk", "Done"]);
    assert_eq!(screen.engine.surface_ids(), ["s"]);
}

#[test]
fn a_new_root_redraws_and_keeps_the_data_the_field_and_the_named_components() {
    let mut screen = filled_form();
    let field = screen.key("TextField");
    push_cleanly(&mut screen, r#"root = Column([TextField("Name", $/name), "Thanks", status])"#);
    assert_eq!(
        (screen.key("TextField"), &screen.props("TextField")["value"]),
        (field, &json!("Ada"))
    );
    assert_eq!(screen.texts(), ["Thanks", "Waiting"]);
    assert!(screen.engine.data_model_metadata().is_some());
}

#[test]
fn a_tick_does_not_pass_to_another_box_in_the_same_place() {
    let form = |label| format!(r#"root = Column([CheckBox("{label}", false)])"#);
    let mut screen = Screen::showing(&block(&form("I agree")));
    screen.enter(screen.key("CheckBox"), true);
    push_cleanly(&mut screen, &form("I agree"));
    assert_eq!(screen.props("CheckBox")["value"], true);
    push_cleanly(&mut screen, &form("Subscribe"));
    assert_ne!(screen.props("CheckBox")["value"], true);
}

#[test]
fn inline_components_of_different_turns_do_not_share_an_id() {
    let tabs = |name| format!(r#"{name} = Tabs([{{title: "T", child: Text("In {name}")}}])"#);
    let mut screen = Screen::showing(&block(&format!("root = Row([a, b])\n{}", tabs("a"))));
    push_cleanly(&mut screen, &tabs("b"));
    assert_eq!(screen.texts(), ["In a", "In b"]);
}

#[test]
fn it_redraws_a_surface_of_an_older_version() {
    let old = json!([{"id": "top", "component": {"Text": {"text": {"literalString": "Old"}}}}]);
    let mut screen =
        Screen::showing(&surface_v08(old, json!([])).replace(r#":"root""#, r#":"top""#));
    push_cleanly(&mut screen, r#"root = Card("New")"#);
    assert_eq!(screen.texts(), ["New"]);
    let mut restored = Engine::default();
    restored.restore(&screen.engine.save()).unwrap();
    assert_eq!(restored.outline(None), screen.engine.outline(None));
}

#[test]
fn deleting_the_surface_first_starts_afresh() {
    let mut screen = filled_form();
    push_cleanly(&mut screen, "surface(\"s\")\ndeleteSurface(\"s\")\nroot = Text($/name)");
    assert_eq!(data_of(&screen.engine), json!({}));
}

#[test]
fn a_local_action_that_stands_alone_writes_with_a_warning() {
    let mut screen = filled_form();
    let statements = "append($/items, \"Tea\")\nremove($/items/0)\nset($/name, \"Bo\")";
    assert_eq!(screen.engine.push(&block(statements), Mode::Lenient).unwrap().warnings.len(), 3);
    screen.sync();
    assert_eq!(screen.texts(), ["Tea", "Waiting"]);
    assert_eq!(data_of(&screen.engine)["name"], "Bo");
}

#[test]
fn an_update_for_a_surface_that_is_not_there_is_refused_whole() {
    let mut screen = filled_form();
    let text = block("$/name = \"Bo\"\nsurface(\"ss\")\n$/name = \"Cy\"");
    let error = errors(screen.engine.push(&text, Mode::Lenient)).remove(0);
    assert_eq!((error.line, error.suggestion.as_deref()), (3, Some("s")));
    assert_eq!(data_of(&screen.engine)["name"], "Ada");
}
