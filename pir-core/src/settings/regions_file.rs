use std::{fmt, fs::File, io::Read, marker::PhantomData, path::Path};

use encoding_rs::{UTF_8, UTF_16BE, UTF_16LE};
use serde::{
    Deserialize, Deserializer,
    de::{self, MapAccess, Unexpected, Visitor, value::MapAccessDeserializer},
};
use serde_json::{Map, Value};

use crate::{
    Error, ErrorKind, Rect, Region, Result,
    region::{MAX_REGIONS, check_name},
};

const MAX_BYTES: u64 = 1 << 20;

pub(super) fn read(path: &Path) -> Result<Vec<(String, Region)>> {
    let mut bytes = Vec::new();
    File::open(path)
        .and_then(|file| file.take(MAX_BYTES + 1).read_to_end(&mut bytes))
        .map_err(|error| format!("cannot be read: {error}"))
        .and_then(|_| parse(&bytes))
        .map_err(|problem| {
            let message = format!("the regions file {} (PIR_REGIONS): {problem}", path.display());
            Error::new(ErrorKind::InvalidSetting, message)
        })
}

fn parse(bytes: &[u8]) -> Result<Vec<(String, Region)>, String> {
    if bytes.len() as u64 > MAX_BYTES {
        return Err("it is larger than 1 MiB".into());
    }
    let json = plain_json(&decode(bytes)?);
    let entries: Vec<Entry> = serde_json::from_slice(&json).map_err(|error| error.to_string())?;
    if entries.len() > MAX_REGIONS {
        return Err(format!("{} regions are more than {MAX_REGIONS}", entries.len()));
    }
    Ok(entries.into_iter().map(|Entry(name, region)| (name, region)).collect())
}

/// Blanks comments and trailing commas, and leaves all else on its line and column.
fn plain_json(text: &str) -> Vec<u8> {
    let mut blanked = text.to_owned();
    // What this cannot make sense of is left for the parser, which says where.
    let _ = json_strip_comments::strip(&mut blanked);
    blanked
        .bytes()
        .zip(text.bytes())
        .map(|(new, old)| if old == b'\n' { old } else { new })
        .collect()
}

fn decode(bytes: &[u8]) -> Result<String, String> {
    // Without a byte-order mark, UTF-16 shows in the zero byte of JSON's first character.
    let unmarked = match bytes {
        [_, 0, ..] => UTF_16LE,
        [0, _, ..] => UTF_16BE,
        _ => UTF_8,
    };
    let (text, encoding, is_malformed) = unmarked.decode(bytes);
    // A newline appended to a UTF-16 file by `echo` is half a character, and harmless.
    let text = text.trim_end_matches('\u{fffd}');
    if let Some((before, _)) = text.split_once('\u{fffd}').filter(|_| is_malformed) {
        let line = before.split('\n').count();
        return Err(format!("line {line} is not {}: save the file as UTF-8", encoding.name()));
    }
    Ok(text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n"))
}

struct Entry(String, Region);

#[derive(Deserialize)]
struct Fields {
    name: String,
    x: Option<Whole<i32>>,
    y: Option<Whole<i32>>,
    w: Option<Whole<u32>>,
    h: Option<Whole<u32>>,
    masks: Option<Vec<LooseRect>>,
    window: Option<Value>,
    anchor: Option<LooseRect>,
    #[serde(flatten)]
    unknown: Map<String, Value>,
}

impl Fields {
    fn into_entry(self) -> Result<Entry> {
        check_name(&self.name)?;
        for key in self.unknown.keys() {
            tracing::warn!(region = ?self.name, ?key, "the regions file has a key that is ignored");
        }
        let mut region = match (self.window, self.x, self.y, self.w, self.h) {
            (Some(Value::String(id)), ..) => Region::window(id.parse()?),
            (Some(number), ..) => Region::window(number.to_string().parse()?),
            (None, Some(x), Some(y), Some(w), Some(h)) => Region::rect(x.0, y.0, w.0, h.0),
            _ => return Err(Error::invalid("a region needs `x`, `y`, `w` and `h`, or `window`")),
        };
        region.anchor = self.anchor.map(Rect::from);
        region.masks = self.masks.into_iter().flatten().map(Rect::from).collect();
        region.check()?;
        Ok(Entry(self.name, region))
    }
}

impl<'de> Deserialize<'de> for Entry {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        /// Checks inside the visitor, where an error is given the position of the entry's end.
        struct Checked;

        impl<'de> Visitor<'de> for Checked {
            type Value = Entry;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.write_str("a region such as {\"name\": \"bar\", \"x\": 0, …}")
            }

            fn visit_map<A: MapAccess<'de>>(self, map: A) -> Result<Entry, A::Error> {
                let fields = Fields::deserialize(MapAccessDeserializer::new(map))?;
                fields.into_entry().map_err(de::Error::custom)
            }
        }
        deserializer.deserialize_map(Checked)
    }
}

#[derive(Deserialize)]
#[serde(expecting = "a rectangle with `x`, `y`, `w` and `h`")]
struct LooseRect {
    x: Whole<i32>,
    y: Whole<i32>,
    w: Whole<u32>,
    h: Whole<u32>,
}

impl From<LooseRect> for Rect {
    fn from(LooseRect { x, y, w, h }: LooseRect) -> Self {
        Self::new(x.0, y.0, w.0, h.0)
    }
}

/// A whole number, which may be written `5`, `5.0` or `"5"`.
struct Whole<T>(T);

impl<'de, T: TryFrom<i64>> Deserialize<'de> for Whole<T> {
    fn deserialize<D: Deserializer<'de>>(deserializer: D) -> Result<Self, D::Error> {
        struct Loose<T>(PhantomData<T>);

        impl<T: TryFrom<i64>> Visitor<'_> for Loose<T> {
            type Value = Whole<T>;

            fn expecting(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                let signed = T::try_from(-1).is_ok();
                f.write_str(if signed { "a whole number" } else { "a positive whole number" })
            }

            fn visit_f64<E: de::Error>(self, number: f64) -> Result<Whole<T>, E> {
                let whole = T::try_from(number as i64).ok().filter(|_| number.fract() == 0.0);
                whole
                    .map(Whole)
                    .ok_or_else(|| E::invalid_value(Unexpected::Other(&number.to_string()), &self))
            }

            fn visit_i64<E: de::Error>(self, number: i64) -> Result<Whole<T>, E> {
                self.visit_f64(number as f64)
            }

            fn visit_u64<E: de::Error>(self, number: u64) -> Result<Whole<T>, E> {
                self.visit_f64(number as f64)
            }

            fn visit_str<E: de::Error>(self, text: &str) -> Result<Whole<T>, E> {
                match text.trim().parse() {
                    Ok(number) => self.visit_f64(number),
                    Err(_) => Err(E::invalid_value(Unexpected::Str(text), &self)),
                }
            }
        }
        deserializer.deserialize_any(Loose(PhantomData))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = r#"[
{"name": "bär // 1", "x": -5, "y": 0, "w": 1920, "h": 26, "masks": [{"x": 1, "y": 2, "w": 3, "h": 4}]},
{"name": "log", "window": 42, "anchor": {"x": 0, "y": 9, "w": 80, "h": 20}}
]"#;

    #[test]
    fn the_file_reads_the_same_however_it_was_saved() {
        let expected = [
            ("bär // 1".to_owned(), Region::rect(-5, 0, 1920, 26).mask(Rect::new(1, 2, 3, 4))),
            ("log".to_owned(), Region::window(42.into()).anchor(Rect::new(0, 9, 80, 20))),
        ];
        let marked = format!("\u{feff}{CLEAN}");
        let variants: [Vec<u8>; 11] = [
            CLEAN.into(),
            marked.clone().into(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            CLEAN.encode_utf16().flat_map(u16::to_le_bytes).collect(),
            CLEAN.encode_utf16().flat_map(u16::to_be_bytes).collect(),
            marked.encode_utf16().flat_map(u16::to_le_bytes).chain(*b"\n").collect(),
            CLEAN.replace('\n', " // why\r\n/* and\r\nhow */").into(),
            CLEAN.replace('}', ",}").replace("\n]", ", // last\n]").into(),
            CLEAN.replace("1920", "\" 1920\"").replace("26", "26.0").replace("42", "\"42\"").into(),
            CLEAN.replace("\"window\"", "\"masks\": null, \"note\": [], \"window\"").into(),
        ];
        for variant in variants {
            assert_eq!(parse(&variant).unwrap(), expected, "{}", String::from_utf8_lossy(&variant));
        }
    }

    #[test]
    fn a_name_in_another_encoding_is_refused_and_not_garbled() {
        let latin1 = b"[\n{\"name\": \"b\xe4r\", \"window\": 1}]";
        assert_eq!(parse(latin1).unwrap_err(), "line 2 is not UTF-8: save the file as UTF-8");
    }

    #[test]
    fn a_mistake_is_given_its_place() {
        let files = [
            format!("/* two\nlines */{}", CLEAN.replace("1920", "\"wide\"")),
            CLEAN.replace("1920", "-1"),
            CLEAN.replace("1920", "99999"),
            CLEAN.replace("\"w\": 1920,", ""),
            CLEAN.replace("42", "\"$(id)\""),
            CLEAN.replace("]},", "]}"),
            format!(r#"[{{"note": {}"#, "[".repeat(100_000)),
            format!("[{}]", r#"{"name": "a", "window": 1},"#.repeat(1025)),
            " ".repeat(1 << 21),
        ];
        let messages = files.map(|file| parse(file.as_bytes()).unwrap_err());
        insta::assert_snapshot!(messages.join("\n"), @r#"
        invalid value: string "wide", expected a positive whole number at line 3 column 50
        invalid value: -1, expected a positive whole number at line 2 column 46
        the region is 99999x26, but each side must be from 1 to 16384 at line 2 column 104
        a region needs `x`, `y`, `w` and `h`, or `window` at line 2 column 93
        a window id is 1 to 64 letters, digits and `_.:-`, and does not start with `-` at line 3 column 80
        expected `,` or `]` at line 3 column 1
        recursion limit exceeded at line 1 column 136
        1025 regions are more than 1024
        it is larger than 1 MiB
        "#);
    }
}
