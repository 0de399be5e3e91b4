//! The `Request` trait: building and parsing queries, without I/O.

use std::collections::BTreeMap;
use std::time::Duration;

use serde::de::{DeserializeOwned, Error as _};
use serde::{Deserialize, Deserializer, Serialize};
use serde_json::{Map, Value};

use crate::extra::Reply;
use crate::param::{Args, Fields, Kind, Param, Source};
use crate::{Error, ErrorKind, Result};

/// The most bytes in the body of a request. Client and engine both refuse more.
pub const MAX_BODY_BYTES: usize = 256 << 10;

/// The HTTP method of a route.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Method {
    /// Reads, and is safe to send again.
    Get,
    /// Acts or records, and is never sent twice.
    Post,
}

impl Method {
    /// The method as HTTP spells it.
    pub fn as_str(self) -> &'static str {
        match self {
            Self::Get => "GET",
            Self::Post => "POST",
        }
    }
}

/// A call to one route. The types in [`api`](crate::api) implement it, and no others can.
///
/// Each also deserializes from the JSON arguments of the MCP tool of the same purpose.
pub trait Request: Fields + Clone + Send + Sync + 'static {
    /// What the engine answers.
    type Reply: Reply + DeserializeOwned + Serialize + Send;

    /// The route's method.
    const METHOD: Method;

    /// The route's path.
    const PATH: &'static str;

    /// Whether the vendor's engine lacks the whole route. Its capability is then its path.
    #[doc(hidden)]
    const IS_EXTENSION: bool = false;

    /// How long the client waits for the reply.
    fn time_limit(&self) -> Duration {
        Duration::from_secs(match Self::METHOD {
            Method::Get => 5,
            Method::Post => 15,
        })
    }

    /// The request target, percent-encoded.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidParams`] names a parameter that is missing or out of range.
    fn path_and_query(&self) -> Result<String> {
        Ok(target(Self::PATH, &checked_args(self)?))
    }

    /// The JSON body, which only lists of steps and jobs have.
    ///
    /// # Errors
    ///
    /// As [`path_and_query`](Self::path_and_query), and [`ErrorKind::LimitReached`] for a body
    /// over [`MAX_BODY_BYTES`].
    fn body(&self) -> Result<Option<String>> {
        body(&checked_args(self)?)
    }

    /// Parses a percent-encoded query, as an engine does. Unknown parameters are ignored.
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidParams`] names a parameter that is missing or out of range.
    fn from_query(query: &str) -> Result<Self> {
        read(&Source::Query(&sent_pairs::<Self>(query, &[])?))
    }

    /// Like [`from_query`](Self::from_query), but a `limit`, `max_chars`, `depth` or `max_nodes`
    /// outside its range becomes the nearest bound. Also returns each such name with that bound.
    ///
    /// ```
    /// use aipm_client::{Request, api::ReadWindow};
    ///
    /// let (request, clamped) = ReadWindow::from_query_clamped("hwnd=7&max_chars=5")?;
    /// assert_eq!(request.max_chars, Some(200));
    /// assert_eq!(clamped, [("max_chars", 200)].into());
    /// # Ok::<(), aipm_client::Error>(())
    /// ```
    ///
    /// # Errors
    ///
    /// [`ErrorKind::InvalidParams`] names a parameter that is missing or otherwise not valid.
    fn from_query_clamped(query: &str) -> Result<(Self, BTreeMap<&'static str, u32>)> {
        Self::from_http(query, &[])
    }

    /// Like [`from_query_clamped`](Self::from_query_clamped), with the request's body.
    #[doc(hidden)]
    fn from_http(query: &str, body: &[u8]) -> Result<(Self, BTreeMap<&'static str, u32>)> {
        let mut pairs = sent_pairs::<Self>(query, body)?;
        let clamp = |param: Param| {
            let name = param.wire?;
            let (_, text) = pairs.iter_mut().find(|(key, _)| key == name)?;
            let bound = param.clamp(text)?;
            *text = bound.to_string();
            Some((name, bound))
        };
        let clamped = Self::params().into_iter().filter_map(clamp).collect();
        Ok((read(&Source::Query(&pairs))?, clamped))
    }

    /// The names that the query or the body may hold.
    fn parameters() -> Vec<&'static str> {
        Self::params().iter().filter_map(|param| param.wire).collect()
    }

    /// What an engine lists in its `capabilities` to be sent this request's extensions.
    fn capabilities() -> Vec<String> {
        let options = Self::params().into_iter().filter_map(|param| capability(Self::PATH, &param));
        Self::IS_EXTENSION.then(|| Self::PATH.to_owned()).into_iter().chain(options).collect()
    }

    /// Checks what no single parameter can.
    #[doc(hidden)]
    fn check(&self) -> Result<()> {
        Ok(())
    }

    /// The capability that a value needs, when only some values of a parameter are extensions.
    #[doc(hidden)]
    fn needs_capability(&self) -> Option<&'static str> {
        None
    }

    /// Turns the body into the reply, applying the options that are not sent.
    #[doc(hidden)]
    fn reply(&self, body: Value) -> Result<Self::Reply> {
        parse_reply(body)
    }
}

pub(crate) fn parse_reply<T: DeserializeOwned>(body: Value) -> Result<T> {
    serde_json::from_value(body).map_err(|error| {
        Error::new(ErrorKind::InvalidReply, format!("the reply has an unexpected shape: {error}"))
    })
}

pub(crate) fn capability(path: &str, param: &Param) -> Option<String> {
    param.wire.filter(|_| param.extension).map(|name| format!("{path}?{name}"))
}

/// A request's values as text, validated by parsing them back.
pub(crate) fn checked_args<R: Request>(request: &R) -> Result<Args> {
    let mut args = Args::default();
    request.write(&mut args)?;
    let pairs: Vec<_> = args.0.iter().map(|(p, text)| (p.name.to_owned(), text.clone())).collect();
    read::<R>(&Source::Arguments(&pairs))?;
    Ok(args)
}

pub(crate) fn target(path: &str, args: &Args) -> String {
    let mut query = form_urlencoded::Serializer::new(String::new());
    let in_query = args.0.iter().filter(|(param, _)| !param.is_in_body);
    query.extend_pairs(in_query.filter_map(|(param, text)| Some((param.wire?, text))));
    match query.finish() {
        query if query.is_empty() => path.to_owned(),
        // Every decoder reads %20 as a space; only form decoders read + as one.
        query => format!("{path}?{}", query.replace('+', "%20")),
    }
}

pub(crate) fn body(args: &Args) -> Result<Option<String>> {
    let member = |(param, text): &(Param, String)| match param.kind {
        Kind::List(_) | Kind::Map => format!(r#""{}":{text}"#, param.name),
        _ => format!(r#""{}":{}"#, param.name, Value::from(text.as_str())),
    };
    let in_body = Vec::from_iter(args.0.iter().filter(|(param, _)| param.is_in_body));
    let Some((largest, _)) = in_body.iter().max_by_key(|(_, text)| text.len()) else {
        return Ok(None);
    };
    let body = format!("{{{}}}", Vec::from_iter(in_body.iter().copied().map(member)).join(","));
    if body.len() > MAX_BODY_BYTES {
        let message = format!("`{}` is over {} KiB", largest.name, MAX_BODY_BYTES >> 10);
        return Err(Error::new(ErrorKind::LimitReached, message));
    }
    Ok(Some(body))
}

pub(crate) fn from_arguments<'de, R: Request, D: Deserializer<'de>>(
    json: D,
) -> Result<R, D::Error> {
    let pairs = text_pairs(Map::deserialize(json)?);
    read(&Source::Arguments(&pairs)).map_err(|error| D::Error::custom(error.message()))
}

pub(crate) fn text_pairs(object: Map<String, Value>) -> Vec<(String, String)> {
    let as_text = |(name, value)| match value {
        Value::Null => None,
        Value::String(text) => Some((name, text)),
        // Models write 42.0 for 42.
        Value::Number(number) if number.is_f64() => Some((name, number.as_f64()?.to_string())),
        other => Some((name, other.to_string())),
    };
    object.into_iter().filter_map(as_text).collect()
}

/// The parameters of a query, and those of a POST's body, which names them as the tools do.
fn sent_pairs<R: Request>(query: &str, body: &[u8]) -> Result<Vec<(String, String)>> {
    let invalid = |message: String| Error::new(ErrorKind::InvalidParams, message);
    let params = R::params();
    let mut pairs: Vec<_> = form_urlencoded::parse(query.as_bytes()).into_owned().collect();
    pairs.retain(|(name, _)| !params.iter().any(|param| param.is_in_body && param.name == name));
    if R::METHOD == Method::Get || body.trim_ascii().is_empty() {
        return Ok(pairs);
    }
    for (name, text) in text_pairs(body_object(body)?) {
        let is_meant = |param: &&Param| param.name == name || param.wire == Some(&name);
        // A name that is no argument could be anything, so it is not repeated.
        let param = params.iter().find(is_meant).ok_or_else(|| {
            let names = Vec::from_iter(params.iter().filter(|it| it.for_tools).map(|it| it.name));
            invalid(format!(
                "the body has an unknown member: this route takes {}",
                names.join(", ")
            ))
        })?;
        let name = param.wire.unwrap_or(param.name);
        if Source::Query(&pairs).text(name).is_some_and(|earlier| earlier != text) {
            return Err(invalid(format!("`{}` is given twice", param.name)));
        }
        pairs.push((name.to_owned(), text));
    }
    Ok(pairs)
}

/// The members of a request's body.
#[doc(hidden)]
pub fn body_object(body: &[u8]) -> Result<Map<String, Value>> {
    let json = encoding_rs::UTF_8.decode(body);
    serde_json::from_str(&json.0).ok().filter(|_| !json.2).ok_or_else(|| {
        Error::new(
            ErrorKind::InvalidParams,
            "the body must be a JSON object of arguments, in UTF-8",
        )
    })
}

pub(crate) fn read<R: Request>(source: &Source<'_>) -> Result<R> {
    let request = R::read(source)?;
    request.check()?;
    Ok(request)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Until;
    use crate::api::{Find, GetAudit, GetTree, ReadNotes, RecentEvents};

    #[test]
    fn a_size_outside_its_range_is_clamped_and_reported() {
        for (sent, depth) in [("0", 1), ("-4", 1), ("31", 30), ("99999999999999999999", 30)] {
            let query = format!("hwnd=1&depth={sent}&max_nodes=1000");
            let (tree, clamped) = GetTree::from_query_clamped(&query).unwrap();
            assert_eq!((tree.depth, tree.max_nodes), (Some(depth), Some(1000)));
            assert_eq!(clamped, [("depth", depth)].into());
            assert!(GetTree::from_query(&query).is_err());
        }
        let query = "hwnd=1&limit=5000";
        assert_eq!(Find::from_query_clamped(query).unwrap().1["limit"], 200);
        assert_eq!(ReadNotes::from_query_clamped(query).unwrap().1["limit"], 500);
        assert_eq!(RecentEvents::from_query_clamped(query).unwrap().1["limit"], 1000);
        assert_eq!(GetAudit::from_query_clamped(query).unwrap().1["limit"], 1000);
    }

    #[test]
    fn other_bad_values_are_still_refused() {
        assert!(GetTree::from_query_clamped("hwnd=1&depth=deep").is_err());
        assert!(Until::from_query_clamped("file_exists=a&timeout=51").is_err());
    }
}
