//! The signatures of the built-in functions.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::{Field, Format, FunctionType, Object, Shape};
use crate::expr::Builtin;
use crate::value::Str;
use crate::version::Version;

pub(super) fn function(builtin: Builtin, returns: &str, args: Vec<Field>) -> FunctionType {
    let mut args = Object::of(args);
    if matches!(builtin, Builtin::Length | Builtin::Numeric) {
        args.needs_one_of = vec!["min".into(), "max".into()];
    }
    FunctionType {
        builtin: Some(builtin),
        description: hint(builtin).into(),
        args,
        returns: returns.into(),
        agent_may_call: false,
        renderer_may_call: true,
        needs_gesture: builtin.is_action(),
    }
}

/// What a model must be told besides the signature, in as few tokens as will do.
fn hint(builtin: Builtin) -> &'static str {
    match builtin {
        Builtin::FormatString => {
            r#"as in "${/name}: ${round(value:/n)}", with no $ on paths and with named arguments"#
        }
        Builtin::FormatDate => r#"as "EEE, MMM d HH:mm""#,
        Builtin::Aggregate(_) => "`each` is evaluated per item",
        Builtin::Steps => "several in order; one may be an Event",
        _ => "",
    }
}

fn text(name: &str) -> Field {
    Field::required(name, Shape::dynamic_text())
}

fn number(name: &str) -> Field {
    Field::required(name, Shape::number().dynamic())
}

fn optional(field: Field) -> Field {
    Field { required: false, ..field }
}

pub(super) fn all(version: Version) -> HashMap<Str, FunctionType> {
    let bounded = |value: Field, bound: Shape| {
        vec![value, Field::optional("min", bound.clone()), Field::optional("max", bound)]
    };
    let digits = |mut first: Vec<Field>| {
        first.push(optional(number("decimals")));
        first.push(Field::optional("grouping", Shape::Bool.dynamic()));
        first
    };
    let mut forms = vec![number("value")];
    forms.extend(["zero", "one", "two", "few", "many"].map(|form| optional(text(form))));
    forms.push(text("other"));
    let conditions =
        || vec![Field::required("values", Shape::Bool.dynamic().list_of_at_least(2.0))];
    let pattern = Field::required("pattern", Shape::formatted(Format::Regex));
    let url = Shape::formatted(Format::Uri);
    let url = Field::required("url", if version == Version::V1 { url.dynamic() } else { url });
    let moment = Field::required("value", Shape::Any.dynamic());
    let price = digits(vec![number("value"), text("currency")]);
    let length = bounded(text("value"), Shape::integer_from(0.0));
    [
        ("required", Builtin::Required, "boolean", vec![Field::required("value", Shape::Any)]),
        ("regex", Builtin::Regex, "boolean", vec![text("value"), pattern]),
        ("length", Builtin::Length, "boolean", length),
        ("numeric", Builtin::Numeric, "boolean", bounded(number("value"), Shape::number())),
        ("email", Builtin::Email, "boolean", vec![text("value")]),
        ("formatString", Builtin::FormatString, "string", vec![text("value")]),
        ("formatNumber", Builtin::FormatNumber, "string", digits(vec![number("value")])),
        ("formatCurrency", Builtin::FormatCurrency, "string", price),
        ("formatDate", Builtin::FormatDate, "string", vec![moment, text("format")]),
        ("pluralize", Builtin::Pluralize, "string", forms),
        ("openUrl", Builtin::OpenUrl, "void", vec![url]),
        ("and", Builtin::And, "boolean", conditions()),
        ("or", Builtin::Or, "boolean", conditions()),
        ("not", Builtin::Not, "boolean", vec![Field::required("value", Shape::Bool.dynamic())]),
    ]
    .into_iter()
    .map(|(name, builtin, returns, args)| (name.into(), function(builtin, returns, args)))
    .collect()
}

/// The signature of `@index`, which gives a row's index. It belongs to no catalog, and can be
/// called with any.
pub(crate) fn index_function() -> &'static FunctionType {
    static INDEX: LazyLock<FunctionType> =
        LazyLock::new(|| function(Builtin::Index, "number", vec![optional(number("offset"))]));
    &INDEX
}

/// `capitalize`, the one thing that the minimal catalog has and the basic one lacks.
pub(crate) fn minimal_function() -> &'static FunctionType {
    static CAPITALIZE: LazyLock<FunctionType> =
        LazyLock::new(|| function(Builtin::Capitalize, "string", vec![text("value")]));
    &CAPITALIZE
}
