//! The rules of ARCHITECTURE.md that the compiler does not check.

#![allow(clippy::unwrap_used, reason = "helpers fail the test that uses them")]

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::sync::LazyLock;

use regex::Regex;

const CRATES: [&str; 7] = [
    "aipm-client",
    "aipm-engine",
    "aipm-mcp",
    "desktop-session",
    "mcp-stdio",
    "pir-core",
    "pir-mcp",
];

/// The engine's modules from the top down. Those on one line may import each other.
const LAYERS: [&str; 10] = [
    "cli",
    "server",
    "routes",
    "services",
    "policy",
    "ui terminal observer",
    "store",
    "platform",
    "model",
    "util",
];

type ModulePath = Vec<String>;

/// A crate's modules with their code, without comments and tests.
fn modules(name: &str) -> BTreeMap<ModulePath, String> {
    fn collect(folder: &Path, path: &[String], all: &mut BTreeMap<ModulePath, String>) {
        for file in fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()) {
            let stem = file.file_stem().unwrap().to_str().unwrap();
            let is_root = matches!(stem, "mod" | "lib" | "main");
            let path = [path, &[stem.to_owned()][..usize::from(!is_root)]].concat();
            if stem == "tests" {
                continue;
            } else if file.is_dir() {
                collect(&file, &path, all);
            } else {
                let text = fs::read_to_string(&file).unwrap();
                let code = text.split("#[cfg(test)]\nmod tests {").next().unwrap().lines();
                let code: Vec<_> = code.filter(|it| !it.trim().starts_with("//")).collect();
                all.insert(path, code.join("\n"));
            }
        }
    }
    let mut all = BTreeMap::new();
    collect(&e2e::workspace().join(name).join("src"), &[], &mut all);
    all
}

/// Each path of a `use` tree such as `a::{b, c::{d, e}}`.
fn paths(tree: &str) -> Vec<ModulePath> {
    static TOKEN: LazyLock<Regex> = LazyLock::new(|| Regex::new(r" as \w+|\w+|[{},]").unwrap());
    let (mut all, mut path, mut forks) = (Vec::new(), Vec::new(), vec![0]);
    for token in TOKEN.find_iter(&format!("{tree},")) {
        match token.as_str() {
            "{" => forks.push(path.len()),
            end @ ("," | "}") => {
                all.extend((path.len() > *forks.last().unwrap()).then(|| path.clone()));
                forks.truncate(forks.len() - usize::from(end == "}"));
                path.truncate(*forks.last().unwrap());
            }
            word => path.extend((!word.starts_with(' ')).then(|| word.to_owned())),
        }
    }
    all
}

/// For each module, the modules that define what it uses. A re-export is followed, and is no use.
fn imports(name: &str) -> BTreeMap<ModulePath, BTreeSet<ModulePath>> {
    let modules = modules(name);
    let statement =
        Regex::new(r"(?m)^ *(pub(?:\([^)]*\))? )?use ([^;]+);|[^$]\bcrate((?:::\w+)+)").unwrap();
    let (mut used, mut exported) = (Vec::new(), BTreeMap::new());
    for (module, code) in &modules {
        for found in statement.captures_iter(code) {
            let inline = || format!("crate{}", &found[3]);
            for path in paths(&found.get(2).map_or_else(inline, |tree| tree.as_str().into())) {
                let mut whole = module.clone();
                for word in &path {
                    match &**word {
                        "crate" => whole.clear(),
                        "super" => drop(whole.pop()),
                        "self" => {}
                        _ => whole.push(word.clone()),
                    }
                }
                // A folder's own files see what it imports.
                let is_ours = modules.contains_key(&whole[..whole.len() - 1]) && path.len() > 1;
                if found.get(1).is_some() || found.get(2).is_some() && is_ours {
                    exported.insert([module, &whole[whole.len() - 1..]].concat(), whole.clone());
                }
                used.extend(found.get(1).is_none().then_some((module, whole)));
            }
        }
    }
    let mut imports = BTreeMap::<_, BTreeSet<_>>::new();
    for (module, mut item) in used {
        while let Some((length, source)) = (1..=item.len())
            .find_map(|n| Some((n, exported.get(&item[..n]).filter(|it| **it != item[..n])?)))
            .filter(|(length, _)| !modules.contains_key(&item[..*length]))
        {
            item.splice(..length, source.clone());
        }
        while !modules.contains_key(&item) {
            item.pop();
        }
        imports.entry(module.clone()).or_default().extend((item != *module).then_some(item));
    }
    imports
}

/// What is left after taking away, again and again, the imports that lead from or to nothing.
fn circles(mut edges: BTreeSet<(ModulePath, ModulePath)>) -> Vec<String> {
    loop {
        let importers: BTreeSet<_> = edges.iter().map(|(from, _)| from.clone()).collect();
        let imported: BTreeSet<_> = edges.iter().map(|(_, to)| to.clone()).collect();
        let before = edges.len();
        edges.retain(|(from, to)| imported.contains(from) && importers.contains(to));
        if edges.len() == before {
            return edges
                .iter()
                .map(|(a, b)| format!("{} -> {}", a.join("::"), b.join("::")))
                .collect();
        }
    }
}

#[test]
fn no_imports_run_in_a_circle() {
    let mut found = BTreeSet::new();
    for name in CRATES {
        let imports = imports(name);
        let least = if name == "pir-mcp" { 3 } else { 6 };
        assert!(imports.values().flatten().count() >= least, "{name} was not understood");
        // Between files, and between the folders at each depth.
        for depth in [1, 2, 3, usize::MAX] {
            let folder = |path: &ModulePath| path.iter().take(depth).cloned().collect::<Vec<_>>();
            let edges = imports.iter().flat_map(|(from, all)| all.iter().map(move |to| (from, to)));
            let edges = edges.map(|(from, to)| (folder(from), folder(to))).filter(|(a, b)| a != b);
            found.extend(circles(edges.collect()).into_iter().map(|it| format!("{name}: {it}")));
        }
    }
    assert!(found.is_empty(), "{found:#?}");
}

#[test]
fn no_module_of_the_engine_imports_one_above_it() {
    let layer = |path: &ModulePath| {
        let is_there = |names: &&str| names.split(' ').any(|name| name == path[0]);
        LAYERS.iter().position(is_there).unwrap_or_else(|| panic!("{path:?} is in no layer"))
    };
    for (module, used) in imports("aipm-engine") {
        for other in used {
            assert!(layer(&module) <= layer(&other), "{module:?} imports {other:?}");
        }
    }
}

#[test]
fn only_the_platform_names_a_system() {
    let system =
        Regex::new(r"(?i)at-?spi|x11|wayland|unix\b|linux|zbus|rustix|desktop_session").unwrap();
    for (module, code) in modules("aipm-engine") {
        // The crate's root says on which systems there is a platform at all.
        if module.first().is_some_and(|top| top != "platform") {
            assert_eq!(system.find(&code), None, "in {module:?}");
        }
    }
}

#[test]
fn only_its_own_file_names_a_toolkit() {
    let toolkit = Regex::new(
        r"(?i:gtk|adw|clutter|chromium|electron\b|firefox|gecko|libreoffice|soffice|konsole|java|ToolkitName)|Qt|QT_|(\b|_)qt",
    )
    .unwrap();
    let (own, others): (Vec<_>, Vec<_>) = modules("aipm-engine")
        .into_iter()
        .filter(|(module, _)| module.iter().any(|name| name == "atspi"))
        .partition(|(module, _)| module.iter().any(|name| name == "toolkits"));
    assert!(!own.is_empty() && own.iter().all(|(_, code)| toolkit.is_match(code)));
    assert!(!others.is_empty());
    for (module, code) in others {
        assert_eq!(toolkit.find(&code), None, "in {module:?}");
    }
}

#[test]
fn the_blocking_client_has_every_method_of_the_async_one() {
    let block = Regex::new(r"(?ms)^(?:impl |mirror! \{\s+)(\w+)\b(.*?)^\}").unwrap();
    let methods = |in_blocking: bool, method: &str| {
        let method = Regex::new(method).unwrap();
        let mut all = BTreeSet::new();
        for (module, code) in modules("aipm-client") {
            if module.first().is_some_and(|top| top == "blocking") != in_blocking {
                continue;
            }
            for (_, [name, body]) in block.captures_iter(&code).map(|found| found.extract()) {
                if ["Client", "WindowHandle", "ElementLocator"].contains(&name) {
                    all.extend(
                        method.captures_iter(body).map(|found| format!("{name}::{}", &found[1])),
                    );
                }
            }
        }
        all
    };
    // A method in a macro's table is indented further, and has no `pub`.
    let public = methods(false, r"(?:pub |pub async |     )fn (\w+)");
    let blocking = methods(true, r"fn (\w+)");
    // `blocking::Client::new` takes what the builder made.
    assert_eq!(Vec::from_iter(public.difference(&blocking)), ["Client::builder"]);
}
