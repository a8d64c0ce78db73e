//! The other names that models and other catalogs have for things. Differences of case, `-` and `_`
//! need no row here.

use crate::catalog::{Catalog, ComponentType};

/// For each component, its other names.
pub(super) const COMPONENTS: &[(&str, &str)] = &[
    ("Text", "Label Heading Header Title Paragraph Markdown"),
    ("Row", "HStack"),
    ("Column", "VStack"),
    ("TextField", "Input TextInput"),
    ("CheckBox", "Switch Toggle"),
    ("ChoicePicker", "Select Dropdown RadioGroup"),
    ("Divider", "Separator"),
    ("Image", "Img"),
    ("AudioPlayer", "Audio"),
    ("Modal", "Dialog"),
    ("Progress", "ProgressBar"),
    ("Table", "DataTable"),
    ("Code", "CodeBlock"),
    ("Metric", "Stat"),
];

/// For each property, by its key in the model, its other names. A row applies only to a component or
/// an object that has the property, lacks the other name, and was not given both.
pub(super) const PROPERTIES: &[(&str, &str)] = &[
    ("text", "content value label title markdown message"),
    ("label", "title text name"),
    ("title", "label name"),
    ("value", "checked selected selectedValues selection text"),
    ("url", "src source uri imageUrl"),
    ("description", "alt altText"),
    ("name", "icon"),
    ("options", "choices items"),
    ("children", "child items content"),
    ("child", "children content label text title"),
    ("tabs", "items"),
    ("action", "onClick onTap onPress onPressed"),
    ("justify", "justifyContent mainAxisAlignment"),
    ("align", "alignItems crossAxisAlignment"),
    ("placeholder", "hint"),
    ("rows", "data items"),
    ("columns", "headers"),
    ("type", "chartType kind"),
    ("tone", "variant severity"),
];

/// For each word of an enum, its other names.
pub(super) const WORDS: &[(&str, &str)] = &[
    ("start", "flexStart left top"),
    ("end", "flexEnd right bottom"),
    ("obscured", "password"),
    ("longText", "multiline textarea"),
    ("shortText", "text"),
    ("multipleSelection", "multiple multi"),
    ("mutuallyExclusive", "single radio"),
    ("borderless", "text link ghost"),
    ("destructive", "danger"),
    ("danger", "error"),
    ("pie", "donut doughnut"),
];

fn are_alike(a: &str, b: &str) -> bool {
    fn letters(name: &str) -> impl Iterator<Item = u8> {
        name.bytes().filter(|byte| !b"-_ ".contains(byte)).map(|byte| byte.to_ascii_lowercase())
    }
    letters(a).eq(letters(b))
}

/// The one of `valid` that `given` stands for. Each comes with the name that `table` knows it by.
pub(super) fn meant<'a, T>(
    given: &str,
    valid: impl Iterator<Item = (&'a str, T)> + Clone,
    table: &[(&str, &str)],
) -> Option<T> {
    let spelled = valid.clone().find(|(name, _)| are_alike(name, given));
    let rows =
        table.iter().filter(|(_, others)| others.split(' ').any(|other| are_alike(other, given)));
    let renamed =
        || rows.into_iter().find_map(|(right, _)| valid.clone().find(|(name, _)| name == right));
    spelled.or_else(renamed).map(|(_, found)| found)
}

/// The component that `given` stands for. Express needs it before mending, to name its arguments.
pub(crate) fn meant_component<'a>(given: &str, catalog: &'a Catalog) -> Option<&'a ComponentType> {
    meant(given, catalog.components.iter().map(|(name, kind)| (name.as_str(), &**kind)), COMPONENTS)
}
