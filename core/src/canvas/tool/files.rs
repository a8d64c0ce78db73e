//! The files that a model names in a push, so that it need not write them out.

use std::io::Read as _;
use std::path::PathBuf;

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::a2ui::PUSH_BYTES;
use crate::document;

const MAX_FILE_BYTES: u64 = 16 << 20;

/// Errors call the file `name`.
pub(super) fn read(roots: &[PathBuf], name: &str, path: &str) -> Result<String, String> {
    let file = document::open_if_inside(roots, path).map_err(|error| format!("{name}: {error}"))?;
    let file = file.ok_or_else(|| format!("{name} outside allowed roots"))?;
    let mut bytes = Vec::new();
    let read = file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes);
    if read.map_err(|error| format!("{name}: {error}"))? as u64 > MAX_FILE_BYTES {
        return Err(format!("{name} is over the limit of {} MiB", MAX_FILE_BYTES >> 20));
    }
    String::from_utf8(bytes).map_err(|error| format!("{name} is not UTF-8 text: {error}"))
}

/// Adds a write to `push` for each pair of a path in the data and a file. They name no surface, and
/// so go to that of the message before them.
pub(super) fn with_data(
    roots: &[PathBuf],
    mut push: String,
    data: &[(String, String)],
) -> Result<String, String> {
    for (position, (path, file)) in data.iter().enumerate() {
        let name = format!("data: {}", Value::from(file.as_str()));
        let text = read(roots, &name, file)?;
        let json = text.trim_start_matches('\u{feff}');
        // Only one whole value may go into the message, or the file could add messages of its own.
        serde_json::from_str::<IgnoredAny>(json)
            .map_err(|error| format!("{name} is not JSON: {error}"))?;
        // Express may be written with no tags, and would then go on into the writes.
        push += if position == 0 && !push.contains("</a2ui>") { "\n</a2ui>\n" } else { "\n" };
        // On one line, no object in the file can pass for the next message.
        let (path, json) =
            (Value::from(path.trim_start_matches('$')), json.replace(['\r', '\n'], ""));
        push +=
            &format!(r#"{{"version":"1.0","updateDataModel":{{"path":{path},"value":{json}}}}}"#);
        if push.len() > PUSH_BYTES {
            return Err(format!(
                "with {name}, the push is over the limit of {} MiB",
                PUSH_BYTES >> 20
            ));
        }
    }
    Ok(push)
}
