//! What the user did in a row follows its record, and never passes to another.

use super::*;

/// Rows with a name, a bound field, an unbound field and a modal.
fn list(rows: Value) -> Screen {
    let modal = json!({"id": "modal", "component": "Modal", "trigger": "name", "content": "name"});
    let components = json!([
        column("root", json!({"componentId": "row", "path": "/l"})),
        column("row", json!(["free", "bound", "modal"])),
        field("free", json!("")),
        field("bound", bind("note")),
        modal,
        text("name", bind("name")),
    ]);
    Screen::showing(&surface(components, json!({"l": rows})))
}

/// Types into the second row and opens its modal, applies `change`, and gives the row that then has
/// the text, the modal and the same field.
#[track_caller]
fn heir(rows: Value, change: &str) -> Option<usize> {
    let mut screen = list(rows);
    let key = screen.keys("TextField")[2];
    screen.enter(key, "mine");
    screen.enter(screen.keys("Modal")[1], true);
    screen.push(change);
    screen.picture();
    let typed = screen.values("TextField", "value").iter().position(|value| value == "mine");
    let open = screen.values("Modal", "open").iter().position(|open| open == true);
    let focused = screen.keys("TextField").iter().position(|held| *held == key);
    assert_eq!((typed.map(|at| at / 2), focused.map(|at| at / 2)), (open, open));
    open
}

fn keyed(key: &str, ids: &[u32], price: u32) -> Value {
    ids.iter()
        .map(|id| json!({key: id, "shopId": 7, "name": format!("No. {id}"), "price": price}))
        .collect()
}

fn named(names: &str) -> Value {
    names.chars().map(|name| json!({"name": name})).collect()
}

#[test]
fn a_record_with_an_id_keeps_its_state_when_the_list_rolls_and_changes() {
    for key in ["id", "uuid", "orderId", "order_id", "sku"] {
        assert_eq!(
            heir(keyed(key, &[1, 2, 3], 5), &write("/l", keyed(key, &[2, 3, 4], 6))),
            Some(0)
        );
        assert_eq!(heir(keyed(key, &[1, 2, 3], 5), &write("/l", keyed(key, &[1, 9, 3], 5))), None);
        assert_eq!(
            heir(keyed(key, &[1, 2], 5), &write("/l/1", keyed(key, &[2], 6)[0].clone())),
            Some(1)
        );
    }
}

#[test]
fn a_record_without_one_keeps_it_only_while_its_content_is_the_same() {
    assert_eq!(heir(named("abc"), &write("/l", named("bcd"))), Some(0));
    assert_eq!(heir(named("abc"), &write("/l", named("cxab"))), Some(3));
    assert_eq!(heir(named("abc"), &write("/l", named("axc"))), None);
    assert_eq!(heir(named("abc"), &write("/l/1/name", json!("renamed"))), Some(1));
    let reordered = json!([{"name": "b", "n": 2}, {"name": "a", "n": 1}])
        .to_string()
        .replace(r#""n":2,"name":"b""#, r#""name":"b","n":2"#);
    let change = write("/l", json!("x")).replace("\"x\"", &reordered);
    assert_eq!(heir(json!([{"n": 1, "name": "a"}, {"n": 2, "name": "b"}]), &change), Some(0));
}

#[test]
fn equal_rows_keep_their_state_only_if_none_of_them_has_come_or_gone() {
    assert_eq!(heir(named("aab"), &write("/l", named("aab"))), Some(1));
    assert_eq!(heir(named("aab"), &write("/l", named("xaab"))), Some(2));
    assert_eq!(heir(named("aaab"), &write("/l", named("aab"))), None);
    assert_eq!(heir(named("aab"), &write("/l", named("aaab"))), None);
}

#[test]
fn an_id_that_every_row_has_identifies_none() {
    let rows =
        |key: &str, names: &str| names.chars().map(|name| json!({key: 7, "name": name})).collect();
    for key in ["id", "userId"] {
        assert_eq!(heir(rows(key, "abc"), &write("/l", rows(key, "bcd"))), Some(0), "{key}");
    }
    assert_eq!(
        heir(rows("userId", "abc"), &write("/l/1", json!({"userId": 7, "name": "x"}))),
        None
    );
}

#[test]
fn another_record_in_the_same_place_starts_clean() {
    let other = json!({"id": 9, "name": "Other"});
    let dropped = write("/l", Value::Null);
    let changes = [
        write("/l/1", other.clone()),
        write("/l/1/id", json!(9)),
        write("/l/1", Value::Null) + &write("/l/1", other),
        dropped.clone() + &write("/l", keyed("id", &[8, 9], 5)),
        write("/l", json!([])) + &dropped + &write("/l", keyed("id", &[8, 9], 5)),
        write("/", json!({})) + &write("/", json!({"l": keyed("id", &[8, 9], 5)})),
    ];
    for change in changes {
        assert_eq!(heir(keyed("id", &[1, 2], 5), &change), None, "{change}");
    }
}

#[test]
fn an_objects_key_names_its_record_unless_it_only_counts() {
    let rows = |keys: [&str; 2], names: &str| {
        Value::Object(
            keys.iter()
                .zip(names.chars())
                .map(|(key, name)| (key.to_string(), json!({"name": name})))
                .collect(),
        )
    };
    assert_eq!(
        heir(rows(["AAPL", "MSFT"], "ab"), &write("/l", rows(["AAPL", "MSFT"], "xy"))),
        Some(1)
    );
    for keys in [["0", "1"], ["item1", "item2"]] {
        assert_eq!(heir(rows(keys, "ab"), &write("/l", rows(keys, "xb"))), Some(1));
        assert_eq!(heir(rows(keys, "ab"), &write("/l", rows(keys, "bc"))), None);
    }
    assert_eq!(
        heir(json!({"a": {"id": 1}, "b": {"id": 2}}), &write("/l/b", json!({"id": 3}))),
        None
    );
}

#[test]
fn a_row_stays_itself_whatever_the_agent_knows_of_the_users_edit() {
    for known in ["", "hel", "hello"] {
        let mut screen = list(json!([{"name": "a", "note": ""}, {"name": "b", "note": ""}]));
        let key = screen.keys("TextField")[3];
        screen.enter(key, "hello");
        screen.push(&write("/l", json!([{"name": "b", "note": known}, {"name": "c", "note": ""}])));
        assert_eq!(screen.keys("TextField")[1], key, "{known}");
    }
}

#[test]
fn a_refused_push_leaves_the_state_where_it_was() {
    let mut screen = list(keyed("id", &[1, 2], 5));
    screen.enter(screen.keys("TextField")[2], "mine");
    errors(screen.engine.push(&(write("/l/1", json!({"id": 9})) + "\n{\"a\":"), Mode::Lenient));
    screen.reload();
    assert_eq!(screen.values("TextField", "value")[2], "mine");
}

#[test]
fn rows_of_a_list_that_lies_elsewhere_belong_to_their_outer_row() {
    let components = json!([
        column("root", json!({"componentId": "person", "path": "/people"})),
        column("person", json!({"componentId": "free", "path": "/days"})),
        field("free", json!("")),
    ]);
    let mut screen =
        Screen::showing(&surface(components, json!({"people": ["A", "B"], "days": [1]})));
    screen.enter(screen.keys("TextField")[1], "mine");
    assert_eq!(screen.values("TextField", "value"), ["", "mine"]);
    let saved = screen.engine.save();
    screen.engine.restore(&saved).unwrap();
    screen.sync();
    assert_eq!(screen.values("TextField", "value"), ["", "mine"]);
}

#[test]
fn a_list_of_live_readings_changes_only_its_texts() {
    let components = json!([
        column("root", json!({"componentId": "row", "path": "/l"})),
        column("row", json!(["name", "icon"])),
        text("name", bind("name")),
        json!({"id": "icon", "component": "Icon", "name": "star"}),
    ]);
    let mut screen = Screen::showing(&surface(components, json!({"l": named("ab")})));
    let frame = screen.push(&write("/l", named("xy")));
    assert_eq!((frame["nodes"].as_array().unwrap().len(), &frame["drop"]), (2, &Value::Null));
}

#[test]
fn a_previewed_file_keeps_what_was_typed_unless_it_changes_that_value() {
    let file = |title, a| {
        let fields = [field("a", bind("/a")), field("b", bind("/b")), field("free", json!(""))];
        let top = [column("root", json!(["title", "a", "b", "free"])), text("title", title)];
        surface([&top[..], &fields].concat().into(), json!({"a": a, "b": ""}))
    };
    let mut screen = Screen::showing(&file("One", ""));
    screen.keys("TextField").into_iter().for_each(|key| _ = screen.enter(key, "mine"));
    screen.engine.preview(&file("Two", "new"), Mode::Lenient).unwrap();
    screen.sync();
    assert_eq!(screen.values("TextField", "value"), ["new", "mine", "mine"]);
}
