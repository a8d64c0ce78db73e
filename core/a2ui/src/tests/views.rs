use super::*;
use crate::view::{Input, NodeKey, Selection, ViewId};
use crate::widgets::{Edit, Widget};

fn two_surfaces() -> Engine {
    let slider = json!({"id": "root", "component": "Slider", "max": 10, "value": bind("/n")});
    let other = surface(json!([text("root", "Other")]), json!({})).replace("\"s\"", "\"other\"");
    engine_with(&(surface(json!([slider]), json!({"n": 3})) + &other))
}

fn only(id: &str) -> Selection {
    Selection::Only(vec![id.into()])
}

fn patched(engine: &mut Engine, view: ViewId) -> Vec<(NodeKey, Widget)> {
    let mut view = engine.view(view).unwrap();
    view.take_patch().nodes.iter().map(|node| (node.key, node.props.widget.clone())).collect()
}

#[test]
fn a_view_shows_only_the_surfaces_that_it_is_given() {
    let mut engine = two_surfaces();
    let view = engine.open_view(only("other"));
    let names = |nodes: Vec<(_, Widget)>| Vec::from_iter(nodes.iter().map(|node| node.1.name()));
    assert_eq!(names(patched(&mut engine, view)), ["Surface", "Text"]);
    engine.push(&write("/n", json!(4)), Mode::Lenient).unwrap();
    assert!(!engine.view(view).unwrap().has_changes());

    engine.view(view).unwrap().select(only("s"));
    assert_eq!(engine.view(view).unwrap().take_patch().removed.len(), 2);
    engine.view(view).unwrap().resend_all();
    assert_eq!(names(patched(&mut engine, view)), ["Surface", "Slider"]);
    engine.close_view(view);
    assert!(engine.view(view).is_none());
}

#[test]
fn an_edit_in_one_view_patches_the_others_and_one_of_the_wrong_type_is_ignored() {
    let mut engine = two_surfaces();
    let [first, second] = [only("s"), Selection::All].map(|shown| engine.open_view(shown));
    let node = patched(&mut engine, first)[1].0;
    patched(&mut engine, second);
    for value in [Edit::Number(99.0), Edit::Text("5".into())] {
        engine.view(first).unwrap().handle(Input::Edit { node, value }, SystemTime::UNIX_EPOCH);
    }
    let [(_, Widget::Slider(slider))] = &patched(&mut engine, second)[..] else { panic!() };
    assert_eq!((slider.value, data_of(&engine)), (10.0, json!({"n": 10})));
}

#[test]
fn a_page_of_chosen_surfaces_can_neither_list_nor_change_the_others() {
    let mut screen = Screen::of(two_surfaces());
    screen.pages = Pages::new(only("s"));
    screen.reload();
    assert_eq!(screen.send(json!({"t": "surfaces"}))["replies"][0]["value"], json!(["s"]));
    for request in [json!({"t": "reset"}), json!({"t": "apply", "json": write("/n", json!(1))})] {
        assert!(screen.send(request)["replies"][0]["error"].is_string());
    }
    assert_eq!((screen.engine.surface_ids().len(), data_of(&screen.engine)), (2, json!({"n": 3})));
}
