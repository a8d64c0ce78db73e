//! A block of Express, over a surface that an earlier block has drawn: where the chunks end makes no
//! difference, a push agrees, and a refusal changes nothing and names its place.

use easel_core::a2ui::{Diagnostic, Error, Mode, Stream};

use crate::Check;
use crate::screen::Screen;

const EARLIER: &str = r#"$/items = [{name: "Milk"}]
root = Column([TextField("Name", $/name), List(_template($/items, row)), status])
row = Text($name)
status = Text("Waiting")"#;

/// The input is what follows `<a2ui>`.
pub fn start() -> Check {
    Box::new(|input| {
        let mode = if input.ends_with(b" ") { Mode::Strict } else { Mode::Lenient };
        let text = [b"<a2ui>", input, b"\n</a2ui>"].concat();
        let (errors, saved) = stream(&text, text.len(), mode);
        assert_eq!(stream(&text, 1 + input.len() % 7, mode), (errors.clone(), saved.clone()));

        let Ok(text) = str::from_utf8(&text) else { return };
        let mut engine = screen().engine;
        let before = engine.save();
        match engine.push(text, mode) {
            // A push may pass through a state, such as a cycle, that a stream refuses at once.
            Ok(_) => assert!(!errors.is_empty() || engine.save() == saved),
            Err(Error::Refused { errors: refusals }) => {
                assert!(!errors.is_empty() && engine.save() == before);
                for Diagnostic { line, offset, length, .. } in refusals {
                    assert!(line > 0 && offset + length <= text.len() as u64 + 1);
                }
            }
            Err(other) => panic!("{other}"),
        }
    })
}

fn screen() -> Screen {
    let mut screen = Screen::new();
    screen.engine.push(EARLIER, Mode::Strict).unwrap();
    screen.sync();
    screen
}

/// The line, the column and the reason of each error, and the saved surfaces.
fn stream(text: &[u8], chunk_size: usize, mode: Mode) -> (Vec<(u32, u32, String)>, String) {
    let (mut screen, mut stream, mut errors) = (screen(), Stream::new(mode), Vec::new());
    for chunk in text.chunks(chunk_size) {
        errors.extend(stream.feed(&mut screen.engine, chunk).errors);
        screen.sync();
    }
    errors.extend(stream.finish(&mut screen.engine).errors);
    screen.assert_consistent();
    // The limit on errors is for each report, so more chunks may bring more.
    let errors = errors.into_iter().take(100).map(|error| (error.line, error.column, error.reason));
    (errors.collect(), screen.engine.save())
}
