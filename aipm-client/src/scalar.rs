//! Values that are sent as a single parameter.

#![allow(unreachable_pub)]

use std::fmt::Display;
use std::path::PathBuf;
use std::str::FromStr;
use std::time::Duration;

use crate::param::{Args, Field, Kind, Param, Source, Unit};
use crate::{Cursor, ElementIndex, Hwnd, Pid, Result, Seq};

pub trait Scalar: Sized {
    const KIND: Kind;

    fn format(&self, param: &Param) -> Option<String>;
    fn parse(text: &str, param: &Param) -> Option<Self>;

    fn typed(param: Param) -> Param {
        let kind = match (Self::KIND, param.unit) {
            (Kind::Number, Unit::Span) => Kind::Text,
            (kind, _) => kind,
        };
        Param { kind, ..param }
    }
}

impl<T: Scalar> Field for T {
    fn write(&self, param: Param, args: &mut Args) -> Result<()> {
        let param = T::typed(param);
        let text = self.format(&param).filter(|text| param.allows(text));
        let text = text.ok_or_else(|| param.refuse(param.name))?;
        // An engine that lacks the extension does what its default says.
        let is_default =
            param.extension && matches!(param.kind, Kind::Flag) && text == param.is_on.to_string();
        if !is_default && (param.may_be_empty || !text.is_empty()) {
            args.0.push((param, text));
        }
        Ok(())
    }

    fn read(param: Param, source: &Source<'_>) -> Result<Option<Self>> {
        let param = T::typed(param);
        let Some(name) = source.name_of(&param) else { return Ok(None) };
        let text = source.text(name).filter(|text| param.may_be_empty || !text.is_empty());
        let Some(text) = text else { return Ok(None) };
        let value = T::parse(text, &param).filter(|_| param.allows(text));
        value.map(Some).ok_or_else(|| param.refuse(name))
    }

    fn params(param: Param) -> Vec<Param> {
        vec![T::typed(param)]
    }
}

/// A value that is sent as it prints.
pub trait Word: Display + FromStr {
    const KIND: Kind;
}

impl<T: Word> Scalar for T {
    const KIND: Kind = <T as Word>::KIND;

    fn format(&self, _: &Param) -> Option<String> {
        Some(self.to_string())
    }

    fn parse(text: &str, _: &Param) -> Option<Self> {
        let is_text = matches!(<T as Word>::KIND, Kind::Text | Kind::OneOf(_));
        if is_text { text } else { text.trim() }.parse().ok()
    }
}

macro_rules! words {
    ($($kind:ident: $($ty:ty),*;)*) => {
        $($(impl Word for $ty { const KIND: Kind = Kind::$kind; })*)*
    };
}

words! {
    Text: String, Cursor;
    Integer: i32, u32, u64, Hwnd, ElementIndex, Pid, Seq;
    Flag: bool;
}

impl Scalar for PathBuf {
    const KIND: Kind = Kind::Text;

    fn format(&self, _: &Param) -> Option<String> {
        self.to_str().map(str::to_owned)
    }

    fn parse(text: &str, _: &Param) -> Option<Self> {
        Some(text.into())
    }
}

const SPAN_UNITS: [(&str, u64); 4] = [("d", 86_400), ("h", 3_600), ("m", 60), ("s", 1)];

impl Scalar for Duration {
    const KIND: Kind = Kind::Number;

    fn format(&self, param: &Param) -> Option<String> {
        match param.unit {
            Unit::Seconds => Some((self.as_millis() as f64 / 1000.0).to_string()),
            Unit::Millis => Some(self.as_millis().to_string()),
            Unit::Span => {
                let seconds = self.as_secs();
                let (suffix, size) =
                    SPAN_UNITS.into_iter().find(|(_, size)| seconds.is_multiple_of(*size))?;
                Some(format!("{}{suffix}", seconds / size))
            }
        }
    }

    fn parse(text: &str, param: &Param) -> Option<Self> {
        let text = text.trim().to_lowercase();
        let (number, millis_each) = match param.unit {
            Unit::Seconds => (text.as_str(), 1000),
            Unit::Millis => (text.as_str(), 1),
            Unit::Span => SPAN_UNITS
                .into_iter()
                .find_map(|(suffix, size)| Some((text.strip_suffix(suffix)?, size * 1000)))?,
        };
        let millis = number.trim().parse::<f64>().ok()? * millis_each as f64;
        (millis.is_finite() && millis >= 0.0).then(|| Duration::from_millis(millis.round() as u64))
    }
}
