//! Reads a call's arguments as models write them: nulls and blanks for what is not meant,
//! numbers in quotes, and JSON in place of text that holds JSON.

use std::ops::RangeInclusive;

use serde_json::{Map, Value};

pub(super) struct Arguments<'a>(pub &'a Map<String, Value>);

impl Arguments<'_> {
    fn get(&self, name: &str) -> Option<&Value> {
        let is_blank = |value: &Value| value.as_str().is_some_and(|text| text.trim().is_empty());
        self.0.get(name).filter(|value| !value.is_null() && !is_blank(value))
    }

    pub fn has(&self, name: &str) -> bool {
        self.get(name).is_some()
    }

    pub fn text(&self, name: &str) -> Result<Option<&str>, String> {
        let text = self.get(name).map(|value| value.as_str().map(str::trim));
        text.map(|text| text.ok_or_else(|| format!("{name} must be a string"))).transpose()
    }

    pub fn required_text(&self, name: &str) -> Result<&str, String> {
        self.text(name)?.ok_or_else(|| format!("{name} required"))
    }

    /// The text of the argument `first` or, if that is absent, of `second`.
    pub fn either_text(&self, first: &str, second: &str) -> Result<Option<&str>, String> {
        self.text(if self.has(first) { first } else { second })
    }

    /// An argument that holds JSON, as text. A string is not trimmed, so that the line numbers in
    /// an error match what the model wrote.
    pub fn json_text(&self, name: &str) -> Option<String> {
        self.get(name).map(|value| value.as_str().map_or_else(|| value.to_string(), str::to_owned))
    }

    /// The members of an object of texts.
    pub fn texts_by_key(&self, name: &str) -> Result<Vec<(String, String)>, String> {
        let Some(json) = self.json_text(name) else { return Ok(Vec::new()) };
        let members = serde_json::from_str::<Map<String, Value>>(&json).ok();
        let text = |(key, value): (String, Value)| Some((key, value.as_str()?.to_owned()));
        let texts = members.and_then(|members| members.into_iter().map(text).collect());
        texts.ok_or_else(|| {
            format!(r#"{name} must name a file for each path, as in {{"/rows":"sales.json"}}"#)
        })
    }

    pub fn number(&self, name: &str) -> Result<Option<f64>, String> {
        let Some(value) = self.get(name) else { return Ok(None) };
        let number = value.as_f64().or_else(|| value.as_str()?.trim().parse().ok());
        let number = number.filter(|number| number.is_finite());
        number.map(Some).ok_or_else(|| format!("{name} must be a number"))
    }

    pub fn number_in(&self, name: &str, range: RangeInclusive<u32>) -> Result<Option<f64>, String> {
        let (least, most) = range.into_inner();
        match self.number(name)? {
            Some(number) if number < least.into() => {
                Err(format!("{name} must be at least {least}"))
            }
            Some(number) if number > most.into() => Err(format!("{name} must be at most {most}")),
            number => Ok(number),
        }
    }

    pub fn whole_number_in(
        &self,
        name: &str,
        range: RangeInclusive<u32>,
    ) -> Result<Option<u64>, String> {
        Ok(self.number_in(name, range)?.map(|number| number as u64))
    }
}
