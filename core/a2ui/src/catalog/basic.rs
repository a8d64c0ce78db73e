//! Builds the basic catalog of each version from the schemas of the built-in widgets.

use std::sync::{Arc, LazyLock};

use super::{Catalog, ComponentType, Field, Format, Implementation, Object, Shape, Standing};
use crate::version::Version::{self, V1, V08, V09};
use crate::widgets::{self, CatalogEntry};

pub(super) fn catalog(version: Version) -> &'static Catalog {
    static OLDEST: LazyLock<Catalog> =
        LazyLock::new(|| build(V08, "v0_8/standard_catalog_definition.json"));
    static PREVIOUS: LazyLock<Catalog> =
        LazyLock::new(|| build(V09, "v0_9/catalogs/basic/catalog.json"));
    static CURRENT: LazyLock<Catalog> =
        LazyLock::new(|| build(V1, "v1_0/catalogs/basic/catalog.json"));
    match version.family() {
        V08 => &OLDEST,
        V1 => &CURRENT,
        _ => &PREVIOUS,
    }
}

fn build(version: Version, path: &str) -> Catalog {
    let components = widgets::CATALOG.iter().flat_map(|entry| {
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
        let properties = Object::of(fields);
        entry.aliases.iter().chain([&entry.name]).map(move |&name| {
            let component =
                ComponentType::new(name, Implementation::BuiltIn(entry), properties.clone());
            (name.into(), Arc::new(component))
        })
    });
    Catalog {
        id: format!("https://a2ui.org/specification/{path}").into(),
        version,
        module: None,
        components: components.collect(),
        functions: super::basic_functions::all(version),
        theme: theme(version),
    }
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
        Field::optional("weight", Shape::number()),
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
