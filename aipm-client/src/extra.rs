//! Keeps the fields of a reply that its type does not know.

use serde::de::DeserializeOwned;
use serde::ser::{Serialize, SerializeMap, Serializer};
use serde_json::{Map, Value};

use crate::{Error, ErrorKind};

/// `reply!` implements it. It is `pub` only as a bound in the sealed `Request`.
#[allow(unreachable_pub)]
pub trait Reply: Serialize {
    /// The first `[required]` field that the body gave no usable value for.
    fn lacking(&self) -> Option<&'static str>;
}

/// A list that a reply lacks must not pass for an empty one.
pub(crate) fn check_complete(reply: &impl Reply) -> crate::Result<()> {
    let Some(name) = reply.lacking() else { return Ok(()) };
    Err(Error::new(ErrorKind::InvalidReply, format!("the reply has no list `{name}`"))
        .with_next_action("Read what came instead, which is in `reply`.")
        .with_detail("reply", reply))
}

/// The part of a reply that its typed fields do not hold.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Extra {
    fields: Map<String, Value>,
    missing: Vec<&'static str>,
}

impl Extra {
    /// A field of the body that is unknown to this crate, or whose value had another shape.
    pub fn get(&self, name: &str) -> Option<&Value> {
        self.fields.get(name)
    }

    /// Whether the body gave no usable value for a typed field, named as on the wire. The field
    /// then holds its default, which is no answer: an empty list is not "nothing found".
    pub fn lacks(&self, name: &str) -> bool {
        self.missing.contains(&name)
    }

    pub(crate) fn of(fields: Map<String, Value>) -> Self {
        Self { fields, missing: Vec::new() }
    }

    /// Moves a field out of the body. A default value stays, so that it is written out again.
    pub(crate) fn take<T: DeserializeOwned + Default + PartialEq>(
        &mut self,
        name: &'static str,
    ) -> T {
        let usable = self.fields.get(name).filter(|value| !value.is_null());
        let Some(value) = usable.and_then(|value| T::deserialize(value).ok()) else {
            self.missing.push(name);
            return T::default();
        };
        if value != T::default() {
            self.fields.remove(name);
        }
        value
    }

    pub(crate) fn remove(&mut self, name: &str) -> Option<Value> {
        self.fields.remove(name)
    }

    /// Marks no field as missing, for a reply that the client itself puts together.
    pub(crate) fn without_missing(self) -> Self {
        Self::of(self.fields)
    }

    pub(crate) fn drop_nulls(&mut self) {
        self.fields.retain(|_, value| !value.is_null());
    }

    pub(crate) fn writer<S: Serializer>(&self, serializer: S) -> Result<Writer<'_, S>, S::Error> {
        Ok(Writer { map: serializer.serialize_map(None)?, extra: self, written: Vec::new() })
    }
}

pub(crate) struct Writer<'a, S: Serializer> {
    map: S::SerializeMap,
    extra: &'a Extra,
    /// The names that `extra` holds too.
    written: Vec<&'static str>,
}

impl<S: Serializer> Writer<'_, S> {
    pub(crate) fn field<T>(
        &mut self,
        name: &'static str,
        value: &T,
        always: bool,
    ) -> Result<(), S::Error>
    where
        T: Serialize + Default + PartialEq,
    {
        let received = self.extra.get(name);
        if received.is_some() {
            self.written.push(name);
        }
        match received {
            _ if *value != T::default() => self.map.serialize_entry(name, value),
            Some(received) => self.map.serialize_entry(name, received),
            None if always && !self.extra.lacks(name) => self.map.serialize_entry(name, value),
            None => Ok(()),
        }
    }

    pub(crate) fn end(mut self) -> Result<S::Ok, S::Error> {
        for (name, value) in &self.extra.fields {
            if !self.written.contains(&name.as_str()) {
                self.map.serialize_entry(name, value)?;
            }
        }
        self.map.end()
    }
}
