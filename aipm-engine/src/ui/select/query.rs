//! Which element an action asks for.

use aipm_client::{Element, ElementIndex, Error, ErrorKind, Remedy, Result};

use crate::ui::read::Filter;

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct ElementQuery<'a> {
    pub(crate) element: Option<&'a Element>,
    pub(crate) role: Option<&'a str>,
    pub(crate) within: Option<&'a str>,
    /// Whether the name must be all of the element's.
    pub(crate) is_exact: bool,
    /// A step must not land in a dialog that has opened since its list looked.
    pub(crate) is_step: bool,
}

impl<'a> ElementQuery<'a> {
    pub(crate) fn name(&self) -> Option<&'a str> {
        if let Element::Named(name) = self.element? { Some(name) } else { None }
    }

    pub(crate) fn index(&self) -> Option<ElementIndex> {
        if let Element::Index(index) = self.element? { Some(*index) } else { None }
    }

    pub(crate) fn filter(&self) -> Result<Filter> {
        if self.name().is_some_and(|name| name.trim().is_empty()) {
            return Err(Error::new(ErrorKind::InvalidParams, "`name_contains` is blank")
                .with_remedy(Remedy::Find, "Use a name, or a current element_index."));
        }
        Ok(Filter::new(self.name(), self.role)?.within(self.within))
    }
}
