//! Builds the basic catalog and Easel's, for each version, from the schemas of the built-in widgets.

use std::sync::{Arc, OnceLock};

use super::{Catalog, ComponentType, Field, Format, Implementation, Object, Shape, Standing};
use crate::version::Version::{self, V1, V08, V09};
use crate::widgets::{self, CatalogEntry};

/// The id of Easel's catalog, in every version.
pub const EASEL_CATALOG_ID: &str = "easel";

/// A catalog that the engine draws by itself.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum BuiltIn {
    Basic,
    /// The basic one, with further components, properties and functions.
    Easel,
}

pub(super) fn catalog(version: Version) -> &'static Catalog {
    built_in(BuiltIn::Basic, version)
}

pub(super) fn built_in(which: BuiltIn, version: Version) -> &'static Catalog {
    static CATALOGS: [[OnceLock<Catalog>; 3]; 2] = [const { [const { OnceLock::new() }; 3] }; 2];
    let (position, path) = match version.family() {
        V08 => (0, "v0_8/standard_catalog_definition.json"),
        V1 => (2, "v1_0/catalogs/basic/catalog.json"),
        _ => (1, "v0_9/catalogs/basic/catalog.json"),
    };
    CATALOGS[which as usize][position].get_or_init(|| build(which, version.family(), path))
}

fn build(which: BuiltIn, version: Version, path: &str) -> Catalog {
    let entries = widgets::CATALOG.iter().filter(|entry| entry.is_basic || which == BuiltIn::Easel);
    let components = entries.flat_map(|entry| {
        let mut fields: Vec<_> = fields_in(entry, version).collect();
        // Also accept the property names of the other versions, marked as foreign so that they get
        // a warning. Models mix versions up, and no name means two different things.
        for other in [V1, V09, V08].into_iter().filter(|other| *other != version) {
            for field in fields_in(entry, other) {
                if fields.iter().all(|held| held.name != field.name) {
                    fields.push(field.standing(Standing::Foreign));
                }
            }
        }
        add_common_fields(&mut fields, version, entry.takes_checks);
        let properties = Object::of(fields_of(which, fields));
        entry.aliases.iter().chain([&entry.name]).map(move |&name| {
            let component = ComponentType {
                description: entry.hint.into(),
                ..ComponentType::new(name, Implementation::BuiltIn(entry), properties.clone())
            };
            (name.into(), Arc::new(component))
        })
    });
    let id = match which {
        BuiltIn::Basic => format!("https://a2ui.org/specification/{path}").into(),
        BuiltIn::Easel => EASEL_CATALOG_ID.into(),
    };
    let mut functions = super::basic_functions::all(version);
    if which == BuiltIn::Easel {
        functions.extend(super::logic_functions::all());
    }
    Catalog {
        id,
        version,
        module: None,
        components: components.collect(),
        functions,
        theme: theme(version),
        instructions: Default::default(),
    }
}

/// Gives the properties that Easel adds their standing in one of the two catalogs.
fn fields_of(which: BuiltIn, fields: Vec<Field>) -> Vec<Field> {
    let mut kept = Vec::<Field>::new();
    for mut field in fields {
        let namesake = kept.iter().position(|held| held.name == field.name);
        match (which, field.standing, namesake) {
            (BuiltIn::Basic, Standing::Easel, Some(_)) => continue,
            (BuiltIn::Basic, Standing::Easel, None) => field.required = false,
            (BuiltIn::Easel, Standing::Easel, _) => field.standing = Standing::Own,
            _ => {}
        }
        match namesake {
            Some(position) => kept[position] = field,
            None => kept.push(field),
        }
    }
    kept
}

fn theme(version: Version) -> Shape {
    let color = Field::optional("primaryColor", Shape::formatted(Format::Color));
    if version == V08 {
        return Shape::object([color, Field::optional("font", Shape::text())]);
    }
    let icon = Field::optional("iconUrl", Shape::formatted(Format::Uri));
    Shape::open_object([color, icon, Field::optional("agentDisplayName", Shape::text())])
}

/// Adds the properties that every component takes, such as `id` and `weight`. A component's own
/// property of the same name takes precedence.
pub(super) fn add_common_fields(fields: &mut Vec<Field>, version: Version, checkable: bool) {
    let mut common = vec![
        Field::optional("id", Shape::Opaque),
        Field::optional("component", Shape::Opaque),
        Field::optional("weight", Shape::number()).described("share of a Row"),
    ];
    let label = Field::optional("label", Shape::dynamic_text());
    let description = Field::optional("description", Shape::dynamic_text());
    let live = Field::optional("live", Shape::one_of("off polite assertive"));
    let hidden = Field::optional("hidden", Shape::Bool.dynamic());
    let accessibility = if version == V1 {
        Shape::object([label, description, live, hidden])
    } else {
        Shape::open_object([label, description])
    };
    let shared = [
        Some(("accessibility", accessibility, V09)),
        checkable.then(|| ("checks", Shape::Check.list(), V09)),
        Some(("catalogId", Shape::text(), V1)),
        Some(("metadata", Shape::metadata(), V1)),
    ];
    for (name, shape, since) in shared.into_iter().flatten() {
        let key = format!("@{name}");
        let (bare, prefixed) = match version {
            V1 => (Standing::Draft, Standing::Own),
            _ if version >= since => (Standing::Own, Standing::Foreign),
            _ => (Standing::Foreign, Standing::Foreign),
        };
        common.push(Field::optional(name, shape.clone()).keyed(&key).standing(bare));
        common.push(Field::optional(&key, shape).standing(prefixed));
    }
    let visible = Field::optional("visible", Shape::Bool.dynamic()).keyed("@visible");
    common.push(visible.described("a test; it can filter rows").only_in_easel());
    common.retain(|field| fields.iter().all(|held| held.name != field.name));
    fields.append(&mut common);
}

/// The fields that `entry` has in `version`, under that version's names.
fn fields_in(entry: &CatalogEntry, version: Version) -> impl Iterator<Item = Field> {
    let own =
        (entry.schema)(version).into_iter().filter(move |field| field.versions.contains(&version));
    own.map(move |field| match field.v08_name.filter(|_| version == V08) {
        Some(name) => Field { name: name.into(), ..field },
        None => field,
    })
}
