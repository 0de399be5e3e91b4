//! Telling what people write on a command line from what may be a secret.

/// Without one of these, a name with a dot in it may as well be a token.
const EXTENSIONS: &str = "7z asar avi awk bat bin blend bz2 c cc cfg cjs conf cpp cs css csv db deb \
    dll doc docx exe flac gif go gz h htm html img ini ipynb iso jar java jl jpeg jpg js json jsonl \
    jsx lock log lua md mjs mkv mov mp3 mp4 o odp ods odt ogg parquet pdf pem php pid pl png ppt \
    pptx ps1 pt py r rb rs sh so sock sql sqlite svg tar tex tgz toml ts tsv tsx txt wav webm webp \
    xls xlsx xml xz yaml yml zip zst";
const CAPITALISED_ROOTS: [&str; 5] = ["Applications", "Library", "System", "Users", "Volumes"];
const MAX_LETTERS: usize = 18;
const MAX_DIGITS: usize = 5;

/// Whether it begins as a path does, or ends as a file's name does.
pub(crate) fn is_path(word: &str) -> bool {
    let on_drive = word.strip_prefix(|c: char| c.is_ascii_alphabetic()).and_then(|rest| {
        rest.strip_prefix(":\\")
            .or_else(|| rest.strip_prefix(":/").filter(|it| !it.starts_with('/')))
    });
    // Base64 may begin with a slash too.
    let is_absolute =
        word.strip_prefix('/').and_then(|it| it.split('/').next()).is_some_and(|root| {
            root.bytes().all(|it| it.is_ascii_lowercase()) || CAPITALISED_ROOTS.contains(&root)
        });
    let is_relative = ["./", "../", "~/", ".\\", "..\\"].iter().any(|it| word.starts_with(it));
    let has_extension = word.rsplit_once('.').is_some_and(|(_, extension)| {
        EXTENSIONS.split(' ').any(|it| it.eq_ignore_ascii_case(extension))
    });
    let holds_more = |rest: &str| {
        rest.contains(" -") || rest.contains(|c: char| c.is_control() || "\"$:;=?`{|".contains(c))
    };
    (on_drive.is_some() || is_absolute || is_relative || has_extension || word == ".")
        && !holds_more(on_drive.unwrap_or(word))
}

/// Whether it is made of words and small numbers, as `build`, `x264` and `org.example.MainClass` are.
pub(crate) fn is_plain(text: &str) -> bool {
    text.split(['-', '_', '.', '/', '\\', ',', '+']).all(|part| {
        let letters = part.trim_end_matches(|c: char| c.is_ascii_digit());
        // Random letters change their case far more often than words do.
        let humps = letters.split(char::is_uppercase).skip(1);
        part.len() - letters.len() <= MAX_DIGITS
            && letters.chars().count() <= MAX_LETTERS
            && letters.chars().all(char::is_alphabetic)
            && (!letters.contains(char::is_lowercase)
                || humps.filter(|it| it.len() < 2).count() < 3)
    })
}
