//! Generates the page's types from the widgets, frames and messages, and fails if they are stale.

use std::collections::BTreeMap;
use std::{env, fs};

use ts_rs::{Config, TS, TypeVisitor};

use super::frame::Frame;
use super::message::PageMessage;
use crate::widgets::Widget;

const PATH: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/../web/a2ui/protocol.d.ts");

/// The declaration of each type that has been reached, by name.
struct Declarations(Config, BTreeMap<String, String>);

impl TypeVisitor for Declarations {
    fn visit<T: TS + 'static + ?Sized>(&mut self) {
        // Only derived types have a path. The others, such as `Vec`, need no declaration.
        if T::output_path().is_some() && !self.1.contains_key(&T::ident(&self.0)) {
            let text = format!("{}export {}\n", T::docs().unwrap_or_default(), T::decl(&self.0));
            // `None` is always left out, and never written as null.
            self.1.insert(T::ident(&self.0), text.replace(" | null", ""));
            T::visit_dependencies(self);
        }
    }
}

fn generate() -> String {
    let mut declarations = Declarations(Config::new().with_large_int("number"), BTreeMap::new());
    declarations.visit::<Frame>();
    declarations.visit::<PageMessage>();
    Widget::visit_dependencies(&mut declarations);
    let widgets: String = Widget::NAMES.iter().map(|name| format!("  {name}: {name};\n")).collect();
    let text = format!(
        "// Generated from the Rust types in core/a2ui by `cargo xtask page-types`. Do not edit.\n\n\
         /** Each widget's own properties, by its name. */\nexport interface Widgets {{\n{widgets}}}\n\n{}",
        Vec::from_iter(declarations.1.into_values()).join("\n")
    );
    // A widget without properties must still combine with those that all widgets have.
    let text = text.replace("Record<symbol, never>", "object");
    text.lines().flat_map(|line| [line.trim_end(), "\n"]).collect()
}

#[test]
fn the_page_types_are_up_to_date() {
    if env::var_os("EASEL_WRITE_PAGE_TYPES").is_some() {
        fs::write(PATH, generate()).unwrap();
    }
    assert!(fs::read_to_string(PATH).unwrap() == generate(), "run `cargo xtask page-types`");
}
