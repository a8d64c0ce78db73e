use serde::Serialize;

use super::{Component, Resolver, choices};
use crate::catalog::{Field, Shape};
use crate::version::Version::{self, V08, V09};

/// Runs its `action` when tapped. Its one child is its label.
#[derive(Clone, Debug, PartialEq, Serialize)]
#[cfg_attr(test, derive(ts_rs::TS))]
pub struct Button {
    /// How much it stands out, if not as much as usual.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub variant: Option<ButtonVariant>,
}

choices! {
    /// The look of a [`Button`].
    ButtonVariant: Primary, Borderless, Destructive
}

impl Component for Button {
    const TAKES_CHECKS: bool = true;
    const IS_INTERACTIVE: bool = true;

    fn schema(_: Version) -> Vec<Field> {
        vec![
            Field::required("child", Shape::Child),
            Field::optional("variant", Shape::one_of("default primary borderless")).since(V09),
            Field::required("action", Shape::Action),
            Field::optional("primary", Shape::Bool).until(V08),
            Field::optional("variant", Shape::one_of("default primary borderless destructive"))
                .since(V09)
                .only_in_easel(),
            Field::optional("disabled", Shape::Bool.dynamic()).only_in_easel(),
        ]
    }

    fn resolve(component: &mut Resolver) -> Self {
        component.show_child("child");
        let variant = component.choice("variant");
        Self {
            variant: variant
                .or_else(|| component.flag("primary").then_some(ButtonVariant::Primary)),
        }
    }
}
