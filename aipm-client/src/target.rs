//! How a request names a window or an element.

use crate::param::{Args, Field, Param, Source};
use crate::{ElementIndex, Error, ErrorKind, Hwnd, Remedy, Result};

/// Which window a request is about.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Window {
    /// Exactly this one.
    Hwnd(Hwnd),
    /// One whose title contains this text, in any letter case. An exact title wins; among the
    /// rest a read takes the topmost and an action is refused as ambiguous.
    Titled(String),
}

impl Window {
    /// The window whose title contains `text`.
    pub fn titled(text: impl Into<String>) -> Self {
        Self::Titled(text.into())
    }
}

impl From<Hwnd> for Window {
    fn from(hwnd: Hwnd) -> Self {
        Self::Hwnd(hwnd)
    }
}

/// Which element of a window an action is aimed at.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Element {
    /// Exactly this one.
    Index(ElementIndex),
    /// One whose name contains this text, in any letter case. An exact name wins.
    Named(String),
}

impl Element {
    /// The element whose name contains `text`.
    pub fn named(text: impl Into<String>) -> Self {
        Self::Named(text.into())
    }
}

impl From<ElementIndex> for Element {
    fn from(index: ElementIndex) -> Self {
        Self::Index(index)
    }
}

/// A target is sent as an id or as text. When a query has both, the id is used.
macro_rules! id_or_text {
    ($target:ident: $by_id:ident($id:ty) $id_name:literal, $by_text:ident $text_name:literal, $lister:ident) => {
        impl Field for $target {
            fn write(&self, _: Param, args: &mut Args) -> Result<()> {
                match self {
                    Self::$by_id(id) => args.put(Param::new($id_name), Some(id)),
                    Self::$by_text(text) => args.put(Param::new($text_name), Some(text)),
                }
            }

            fn read(_: Param, source: &Source<'_>) -> Result<Option<Self>> {
                Ok(match source.get(Param::new($id_name))? {
                    Some(id) => Some(Self::$by_id(id)),
                    None => source.get(Param::new($text_name))?.map(Self::$by_text),
                })
            }

            fn params(_: Param) -> Vec<Param> {
                [<$id>::params(Param::new($id_name)), String::params(Param::new($text_name))]
                    .concat()
            }

            fn missing(_: Param, _: &Source<'_>) -> Error {
                let message = concat!("`", $id_name, "` or `", $text_name, "` is required");
                Error::new(ErrorKind::InvalidParams, message)
                    .with_remedy(Remedy::$lister, "Look one of them up, and call again with it.")
            }
        }
    };
}

id_or_text!(Window: Hwnd(Hwnd) "hwnd", Titled "title_contains", ListWindows);
id_or_text!(Element: Index(ElementIndex) "element_index", Named "name_contains", Find);
