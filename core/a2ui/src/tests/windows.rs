//! Which rows of a long list a page gets, as the list changes under it.

use std::ops::Range;

use super::*;

fn rows(ids: impl IntoIterator<Item = usize>) -> Value {
    ids.into_iter().map(|id| json!({"id": id})).collect()
}

fn list_showing(ids: impl IntoIterator<Item = usize>, words: Value) -> Screen {
    let list = json!({"id": "root", "component": "List", "children": {"componentId": "row", "path": "/rows"}});
    Screen::showing(&surface(json!([list, text("row", words)]), json!({"rows": rows(ids)})))
}

fn list_of(ids: impl IntoIterator<Item = usize>) -> Screen {
    list_showing(ids, bind("id"))
}

fn shown(screen: &Screen) -> Vec<usize> {
    screen.texts().iter().map(|text| text.as_str().unwrap().parse().unwrap()).collect()
}

fn row_key(screen: &Screen, id: usize) -> Option<u64> {
    let position = shown(screen).into_iter().position(|shown| shown == id);
    position.map(|position| screen.keys("Text")[position])
}

/// Asks for the rows `ranks`, with the focus in the row that reads `id`.
fn ask(screen: &mut Screen, ranks: Range<usize>, id: Option<usize>) {
    let (list, keep) = (screen.key("List"), id.and_then(|id| row_key(screen, id)));
    screen.say(
        json!({"t": "window", "k": list, "start": ranks.start, "end": ranks.end, "keep": keep}),
    );
    screen.sync();
}

fn look_at(screen: &mut Screen, id: usize) {
    screen.say(json!({"t": "watch", "k": screen.key("List"), "row": row_key(screen, id)}));
    screen.sync();
}

fn delete(screen: &mut Screen, indexes: impl IntoIterator<Item = usize>) {
    let writes = indexes.into_iter().map(|index| write(&format!("/rows/{index}"), Value::Null));
    screen.push(&writes.collect::<String>());
}

#[test]
fn deleted_items_are_not_counted_as_rows() {
    let mut screen = list_of(0..50_000);
    delete(&mut screen, (0..60).chain([70, 49_999]));
    assert_eq!(shown(&screen), Vec::from_iter((60..70).chain(71..101)));
    assert_eq!(screen.props("List"), &json!({"total": 49_938, "at": Vec::from_iter(0..40)}));
    ask(&mut screen, 49_898..49_938, None);
    assert_eq!(shown(&screen), Vec::from_iter(49_959..49_999));
}

#[test]
fn a_list_with_few_rows_left_is_shown_whole() {
    let mut screen = list_of(0..95);
    delete(&mut screen, 0..70);
    (95..101).for_each(|id| _ = screen.push(&write("/rows/-", json!({"id": id}))));
    assert_eq!((shown(&screen), screen.props("List")), (Vec::from_iter(70..101), &json!({})));
}

#[test]
fn a_row_keeps_its_index_in_the_data_when_rows_above_are_deleted() {
    let mut screen = list_showing(0..200, call("@index", json!({})));
    delete(&mut screen, 0..60);
    assert_eq!(shown(&screen), Vec::from_iter(60..100));
}

#[test]
fn the_window_holds_its_rows_when_others_are_deleted_and_goes_on_after_its_own() {
    let mut screen = list_of(0..5000);
    ask(&mut screen, 500..540, None);
    delete(&mut screen, 0..300);
    assert_eq!(shown(&screen), Vec::from_iter(500..540));
    delete(&mut screen, 400..600);
    assert_eq!(shown(&screen), Vec::from_iter(600..640));
}

#[test]
fn a_focused_row_that_is_deleted_is_not_kept() {
    let mut screen = list_of(0..5000);
    ask(&mut screen, 500..540, Some(3));
    delete(&mut screen, [3]);
    assert_eq!(shown(&screen), Vec::from_iter(500..540));
}

#[test]
fn the_row_that_is_looked_at_stays_when_a_filter_is_cleared() {
    for every in [20, 100] {
        let mut screen = list_of((0..5000).step_by(every));
        look_at(&mut screen, 30 * every);
        screen.push(&write("/rows", rows(0..5000)));
        assert_eq!(shown(&screen)[30], 30 * every);
    }
}

#[test]
fn a_list_whose_start_is_in_view_stays_at_its_start() {
    let mut screen = list_of(3000..3050);
    screen.push(&write("/rows", rows(0..5000)));
    assert_eq!(shown(&screen), Vec::from_iter(0..50));
}

#[test]
fn a_new_order_does_not_carry_the_window_away() {
    let mut screen = list_of(0..5000);
    ask(&mut screen, 2000..2040, None);
    look_at(&mut screen, 2010);
    screen.push(&write("/rows", rows([2010].into_iter().chain(0..2010).chain(2011..5000))));
    assert_eq!(shown(&screen), Vec::from_iter((1999..2010).chain(2011..2040)));
    screen.push(&write("/rows", rows((0..5000).rev())));
    assert_eq!(screen.props("List")["at"][0], 2000);
}
