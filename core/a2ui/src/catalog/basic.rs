//! The 18 basic components, in each version's form.

use std::sync::{Arc, LazyLock};

use super::{Catalog, ComponentType, Field, Format, Object, Shape, Standing, Widget};
use crate::icons;
use crate::value::Value;
use crate::version::Version::{self, V1, V08, V09};

const WIDGETS: [(&str, Widget); 19] = [
    ("Text", Widget::Text),
    ("Image", Widget::Image),
    ("Icon", Widget::Icon),
    ("Video", Widget::Video),
    ("AudioPlayer", Widget::AudioPlayer),
    ("Row", Widget::Row),
    ("Column", Widget::Column),
    ("List", Widget::List),
    ("Card", Widget::Card),
    ("Tabs", Widget::Tabs),
    ("Modal", Widget::Modal),
    ("Divider", Widget::Divider),
    ("Button", Widget::Button),
    ("TextField", Widget::TextField),
    ("CheckBox", Widget::CheckBox),
    ("ChoicePicker", Widget::ChoicePicker),
    ("MultipleChoice", Widget::ChoicePicker),
    ("Slider", Widget::Slider),
    ("DateTimeInput", Widget::DateTimeInput),
];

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
    let components = WIDGETS.map(|(name, widget)| {
        let mut fields = own_fields(widget, version);
        // Models mix the versions up, and another version's name still has one meaning.
        for other in [V1, V09, V08].into_iter().filter(|other| *other != version) {
            for field in own_fields(widget, other) {
                if fields.iter().all(|held| held.name != field.name) {
                    fields.push(field.standing(Standing::Foreign));
                }
            }
        }
        let checkable = matches!(
            widget,
            Widget::Button
                | Widget::TextField
                | Widget::CheckBox
                | Widget::ChoicePicker
                | Widget::Slider
                | Widget::DateTimeInput
        );
        add_common_fields(&mut fields, version, checkable);
        (name.into(), Arc::new(ComponentType::new(name, widget, Object::of(fields))))
    });
    Catalog {
        id: format!("https://a2ui.org/specification/{path}").into(),
        version,
        module: None,
        components: components.into_iter().collect(),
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

/// Adds what every component takes, where the component has no property of that name.
pub(super) fn add_common_fields(fields: &mut Vec<Field>, version: Version, checkable: bool) {
    let mut common = vec![
        Field::optional("id", Shape::Opaque),
        Field::optional("component", Shape::Opaque),
        Field::optional("weight", Shape::number()),
    ];
    let label = Field::optional("label", text());
    let description = Field::optional("description", text());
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

fn text() -> Shape {
    Shape::text().dynamic()
}

fn own_fields(widget: Widget, version: Version) -> Vec<Field> {
    let (required, optional, one_of) = (Field::required, Field::optional, Shape::one_of);
    // A field that v0.9 renamed.
    let renamed = |old: &str, field: Field| {
        if version == V08 { Field { name: old.into(), ..field } } else { field }
    };
    let since = |first: Version, field: Field| (version >= first).then_some(field);
    let until = |last: Version, field: Field| (version <= last).then_some(field);
    let align = || renamed("alignment", optional("align", one_of("start center end stretch")));
    let fields = match widget {
        Widget::Text => {
            let variants =
                if version == V1 { "caption body" } else { "h1 h2 h3 h4 h5 caption body" };
            let variant = renamed("usageHint", optional("variant", one_of(variants)));
            vec![Some(required("text", text())), Some(variant)]
        }
        Widget::Image => {
            let smaller = if version == V08 { "scale-down" } else { "scaleDown" };
            let variants = one_of("icon avatar smallFeature mediumFeature largeFeature header");
            vec![
                Some(required("url", text())),
                Some(renamed("altText", optional("description", text()))),
                Some(optional("fit", one_of(&format!("contain cover fill none {smaller}")))),
                Some(renamed("usageHint", optional("variant", variants))),
            ]
        }
        Widget::Icon => vec![Some(required("name", icon(version)))],
        Widget::Video => {
            vec![Some(required("url", text())), since(V1, optional("posterUrl", text()))]
        }
        Widget::AudioPlayer => {
            vec![Some(required("url", text())), Some(optional("description", text()))]
        }
        Widget::Row | Widget::Column => {
            let stretch = if version == V08 { "" } else { " stretch" };
            let ways = format!("start center end spaceBetween spaceAround spaceEvenly{stretch}");
            let justify = renamed("distribution", optional("justify", one_of(&ways)));
            vec![Some(required("children", Shape::Children)), Some(justify), Some(align())]
        }
        Widget::List => vec![
            Some(required("children", Shape::Children)),
            Some(optional("direction", one_of("vertical horizontal"))),
            Some(align()),
            (version == V09).then(|| optional("listStyle", one_of("ordered unordered none"))),
        ],
        Widget::Card => vec![Some(required("child", Shape::Child))],
        Widget::Tabs => {
            let tab = Shape::object([required("title", text()), required("child", Shape::Child)]);
            let tabs = if version == V08 { tab.list() } else { tab.list_of_at_least(1.0) };
            vec![Some(renamed("tabItems", required("tabs", tabs)))]
        }
        Widget::Modal => vec![
            Some(renamed("entryPointChild", required("trigger", Shape::Child))),
            Some(renamed("contentChild", required("content", Shape::Child))),
        ],
        Widget::Divider => vec![Some(optional("axis", one_of("horizontal vertical")))],
        Widget::Button => vec![
            Some(required("child", Shape::Child)),
            Some(required("action", Shape::Action)),
            until(V08, optional("primary", Shape::Bool)),
            since(V09, optional("variant", one_of("default primary borderless"))),
        ],
        Widget::TextField => {
            let date = if version == V08 { " date" } else { "" };
            let variants = one_of(&format!("shortText longText number obscured{date}"));
            vec![
                Some(required("label", text())),
                Some(renamed(
                    "text",
                    Field { required: version == V1, ..optional("value", text()) },
                )),
                Some(renamed("textFieldType", optional("variant", variants))),
                until(V09, optional("validationRegexp", Shape::formatted(Format::Regex))),
                since(V1, optional("placeholder", text())),
            ]
        }
        Widget::CheckBox => {
            vec![Some(required("label", text())), Some(required("value", Shape::Bool.dynamic()))]
        }
        Widget::ChoicePicker => {
            let option =
                Shape::object([required("label", text()), required("value", Shape::text())]);
            vec![
                Some(renamed("selections", required("value", Shape::text().list().dynamic()))),
                Some(required("options", option.list())),
                Some(renamed("variant", optional("displayStyle", one_of("checkbox chips")))),
                Some(optional("filterable", Shape::Bool)),
                until(V08, optional("maxAllowedSelections", Shape::integer_from(f64::MIN))),
                since(V09, optional("label", text())),
                since(V09, optional("variant", one_of("multipleSelection mutuallyExclusive"))),
            ]
        }
        Widget::Slider => {
            let max = Field { required: version > V08, ..optional("max", Shape::number()) };
            vec![
                Some(required("value", Shape::number().dynamic())),
                Some(optional("label", text())),
                Some(renamed("minValue", optional("min", Shape::number()))),
                Some(renamed("maxValue", max)),
                since(V1, optional("steps", Shape::integer_from(1.0))),
            ]
        }
        Widget::DateTimeInput => vec![
            Some(required("value", text())),
            Some(optional("enableDate", Shape::Bool)),
            Some(optional("enableTime", Shape::Bool)),
            since(V09, optional("label", text())),
            since(V09, optional("min", Shape::formatted(Format::DateOrTime).dynamic())),
            since(V09, optional("max", Shape::formatted(Format::DateOrTime).dynamic())),
        ],
        Widget::Custom(_) | Widget::Unknown => Vec::new(),
    };
    fields.into_iter().flatten().collect()
}

fn icon(version: Version) -> Shape {
    let values = icons::official_names(version).map(Value::from).collect();
    let name = Shape::Enum { values, open: true };
    if version == V08 {
        return name.dynamic();
    }
    let path = Field::required("svgPath", if version == V1 { text() } else { Shape::text() });
    Shape::OneOf(vec![name, Shape::object([path]), Shape::Binding])
}
