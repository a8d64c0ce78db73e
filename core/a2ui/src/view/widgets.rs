//! What each kind of component sends to the page. `core/web` reads these names.

use super::resolve::Resolver;
use crate::catalog::Widget;
use crate::eval::MASK;
use crate::expr::{Expr, member};
use crate::locale::{Moment, PickerMode};
use crate::model::Component;
use crate::problem::quotable;
use crate::value::Value;
use crate::{icons, markdown};

const ALIGN: [&str; 3] = ["start", "center", "end"];
const JUSTIFY: [&str; 6] =
    ["center", "end", "spaceBetween", "spaceAround", "spaceEvenly", "stretch"];
const IMAGE_VARIANTS: [&str; 6] =
    ["icon", "avatar", "smallFeature", "mediumFeature", "largeFeature", "header"];

impl Resolver<'_> {
    /// Sets the widget's own properties and children, and returns its name.
    pub(super) fn widget(&mut self) -> &'static str {
        let component = self.component;
        match component.kind.widget {
            Widget::Text => self.text_widget(),
            Widget::Image => self.image(),
            Widget::Icon => self.icon(),
            Widget::Video => {
                self.media_url("url");
                self.media_url("posterUrl");
                "Video"
            }
            Widget::AudioPlayer => {
                self.media_url("url");
                self.text("description");
                "AudioPlayer"
            }
            Widget::Row => self.container("Row"),
            Widget::Column => self.container("Column"),
            Widget::List => {
                self.choice("direction", &["horizontal"]);
                self.choice("listStyle", &["ordered", "unordered"]);
                self.container("List")
            }
            Widget::Card => {
                self.child(component.prop("child"));
                "Card"
            }
            Widget::Tabs => self.tabs(),
            Widget::Modal => {
                let open = self.current("open").to_bool();
                self.flag("open", open);
                self.child(component.prop("trigger"));
                self.child(component.prop("content"));
                "Modal"
            }
            Widget::Divider => {
                self.choice("axis", &["vertical"]);
                "Divider"
            }
            Widget::Button => {
                if self.choice("variant", &["primary", "borderless"]).is_none()
                    && self.value("primary").to_bool()
                {
                    self.set("variant", "primary");
                }
                self.child(component.prop("child"));
                "Button"
            }
            Widget::TextField => self.text_field(),
            Widget::CheckBox => {
                self.text("label");
                let value = self.current("value");
                let is_plain = |text: &str| {
                    ["true", "false"].iter().any(|word| word.eq_ignore_ascii_case(text))
                };
                let checked = self.eval.expect(&value, "true or false", |value| {
                    value.as_str().is_none_or(is_plain).then(|| value.to_bool())
                });
                self.set("value", checked.unwrap_or_default());
                "CheckBox"
            }
            Widget::ChoicePicker => self.choice_picker(),
            Widget::Slider => self.slider(),
            Widget::DateTimeInput => self.date_time_input(),
            Widget::Custom(catalog) => self.custom(catalog),
            Widget::Unknown => {
                self.set(
                    "reason",
                    format!("Unknown component “{}”", quotable(&component.kind.name)),
                );
                "Unknown"
            }
        }
    }

    fn text_widget(&mut self) -> &'static str {
        let value = self.value("text");
        let text = value.to_text();
        let tree = value.as_str().and_then(|text| {
            markdown::parse(text, |work| {
                self.eval.spend(work).map_err(|stop| self.eval.note(stop)).ok()
            })
        });
        let at_front = self.props.len();
        let is_heading = self
            .choice("variant", &["h1", "h2", "h3", "h4", "h5", "caption"])
            .is_some_and(|name| name != "caption");
        let content = match tree {
            // "# Title" in a heading is one heading, not two.
            Some(tree) if is_heading => {
                let nodes =
                    markdown::unwrap_lone(tree.items().to_vec(), |tag| tag.starts_with('h'));
                ("md", nodes.into_iter().collect())
            }
            Some(tree) => ("md", tree),
            None => ("text", (*text).into()),
        };
        self.props.insert(at_front, content);
        "Text"
    }

    fn image(&mut self) -> &'static str {
        self.text("description");
        self.media_url("url");
        if self.choice("fit", &["contain", "cover", "fill", "none", "scale-down"]).is_none()
            && self.value("fit").as_str() == Some("scaleDown")
        {
            self.set("fit", "scale-down");
        }
        self.choice("variant", &IMAGE_VARIANTS);
        "Image"
    }

    fn icon(&mut self) -> &'static str {
        let name = self.value("name");
        if let Some(path) = name.get_str("svgPath") {
            self.set("path", path);
        } else if let Some(name) = name.as_str() {
            self.set("name", name);
            if let Some((svg, filled)) = icons::find(name) {
                self.set("svg", svg);
                self.flag("filled", filled);
            }
        }
        "Icon"
    }

    fn container(&mut self, name: &'static str) -> &'static str {
        self.choice("justify", &JUSTIFY);
        self.choice("align", &ALIGN);
        if let Some(children) = self.component.prop("children") {
            self.child_list(children);
        }
        name
    }

    fn tabs(&mut self) -> &'static str {
        let tabs = self.component.prop("tabs").map_or(&[][..], Expr::items);
        let mut titles = Vec::new();
        for tab in tabs {
            let title = member(tab.members(), "title")
                .map(|title| self.eval.value(title))
                .unwrap_or_default();
            titles.push(Value::from(&*title.to_text()));
            self.child(member(tab.members(), "child"));
        }
        let selected = self.current("selected").to_number().unwrap_or(0.0) as usize;
        self.set("titles", titles.into_iter().collect::<Value>());
        self.set("selected", selected.min(tabs.len().saturating_sub(1)));
        "Tabs"
    }

    fn text_field(&mut self) -> &'static str {
        self.text("label");
        let value = self.current("value");
        let text = value.to_text();
        let masked = self.eval.secrets.is_some() && !text.is_empty() && self.holds_secret();
        self.set("value", if masked { MASK } else { &text });
        self.text("placeholder");
        if self.choice("variant", &["longText", "number", "date"]).is_none()
            && self.value("variant").as_str().is_some_and(Component::obscures)
        {
            self.set("variant", "obscured");
        }
        "TextField"
    }

    /// Whether the field is obscured, or was when the user typed into it.
    fn holds_secret(&self) -> bool {
        let typed = self.eval.surface.local.get(&self.local_key("value"));
        self.component.is_obscured() || typed.is_some_and(|typed| typed.secret)
    }

    fn choice_picker(&mut self) -> &'static str {
        self.text("label");
        let value = self.current("value");
        let single = Some(&*value)
            .filter(|value| value.structure().as_str().is_some() || value.to_number().is_some());
        let chosen =
            value.rows().chain(single).map(Value::to_text).filter(|choice| !choice.is_empty());
        self.set("value", chosen.map(|choice| Value::from(&*choice)).collect::<Value>());
        let options = self.value("options");
        let options = options.rows().map(|option| {
            let value = option.get("value").or(option.get("label")).unwrap_or(option).to_text();
            let label = option.get("label").map_or(value.clone(), Value::to_text);
            Value::map([("label", (*label).into()), ("value", (*value).into())])
        });
        self.set("options", options.collect::<Value>());
        // v0.8 has no variant: any number may be chosen, unless it sets a most.
        let most = self.value("maxAllowedSelections").to_number().filter(|most| *most >= 1.0);
        let multiple = match self.value("variant").as_str() {
            Some(variant) => variant == "multipleSelection",
            None => most.map_or(self.component.kind.name == "MultipleChoice", |most| most > 1.0),
        };
        self.flag("multiple", multiple);
        self.props.extend(most.filter(|_| multiple).map(|most| ("max", most.into())));
        self.choice("displayStyle", &["chips"]);
        let filterable = self.value("filterable").to_bool();
        self.flag("filterable", filterable);
        "ChoicePicker"
    }

    fn slider(&mut self) -> &'static str {
        self.text("label");
        let is_labelled = !self.props.is_empty();
        let min = self.value("min").to_number().unwrap_or(0.0);
        let max = self.value("max").to_number().unwrap_or(100.0).max(min);
        let value = self.current("value");
        let value =
            self.eval.expect(&value, "a number", Value::to_number).unwrap_or(min).clamp(min, max);
        // The step must not depend on the value, or it would change under the user's finger.
        let span = max - min;
        let step = match self.value("steps").to_number() {
            Some(steps) if steps >= 1.0 => span / steps,
            _ if span >= 2.0 && min.fract() == 0.0 && max.fract() == 0.0 => 1.0,
            _ => 10_f64.powf((span / 100.0).log10().floor()).min(0.1),
        };
        let step = if step > 0.0 && step.is_finite() { step } else { 1.0 };
        self.props.extend(
            [("value", value), ("min", min), ("max", max), ("step", step)]
                .map(|(key, number)| (key, number.into())),
        );
        if is_labelled {
            self.set("reading", self.eval.env.locale.reading(value).unwrap_or_default());
        }
        "Slider"
    }

    pub(crate) fn picker_mode(&mut self) -> PickerMode {
        match (self.value("enableDate").to_bool(), self.value("enableTime").to_bool()) {
            (true, false) => PickerMode::Date,
            (false, true) => PickerMode::Time,
            _ => PickerMode::DateTime,
        }
    }

    fn date_time_input(&mut self) -> &'static str {
        self.text("label");
        let (mode, locale) = (self.picker_mode(), &self.eval.env.locale);
        for key in ["value", "min", "max"] {
            let value = self.current(key);
            let text = self
                .eval
                .expect(&value, Moment::EXPECTED, Moment::of)
                .map(|moment| moment.to_picker(mode, locale.time_zone()));
            if text.is_some() || key == "value" {
                self.set(key, text.unwrap_or_default());
            }
        }
        self.set("mode", mode.name());
        "DateTimeInput"
    }

    fn custom(&mut self, catalog: usize) -> &'static str {
        let component = self.component;
        let own =
            component.props.iter().filter(|(key, _)| !key.starts_with('@') && key != "weight");
        let props = own.map(|(key, expr)| {
            let plain = matches!(
                expr,
                Expr::Literal(_) | Expr::Binding(_) | Expr::Call(_) | Expr::Format(_)
            );
            (
                key.clone(),
                if plain { self.current(key).into_owned() } else { self.custom_value(expr) },
            )
        });
        let props = Value::Map(props.collect());
        self.set("name", component.kind.name.as_str());
        self.set("catalog", catalog);
        self.set("props", props);
        "Custom"
    }

    /// A child becomes its position among the node's children, and an action becomes `true`.
    fn custom_value(&mut self, expr: &Expr) -> Value {
        let first = self.children.len();
        match expr {
            Expr::Action(_) => true.into(),
            Expr::Child(_) => {
                self.child(Some(expr));
                first.into()
            }
            Expr::Children(_) | Expr::Template(_) => {
                self.child_list(expr);
                (first..self.children.len()).map(Value::from).collect()
            }
            Expr::List(items) => items.iter().map(|item| self.custom_value(item)).collect(),
            Expr::Map(members) => Value::Map(
                members.iter().map(|(key, expr)| (key.clone(), self.custom_value(expr))).collect(),
            ),
            _ => self.eval.owned(expr).unwrap_or_else(|stop| self.eval.note(stop).into_owned()),
        }
    }
}
