//! The grammar's vocabulary. Each constant is a set of words and phrases, separated by `|`.

use std::collections::HashSet;
use std::sync::LazyLock;

use tolka_formats::Axis;

pub(super) const SENTENCE_END: &str = ".|;|!|?";
pub(super) const PAUSE: &str = ",|:|(|)|-|–|—";
pub(super) const AND: &str = "and|&|+|/|plus|as well as|then|und|sowie|og|samt|et|ainsi que|y|e";
pub(super) const OR: &str = "or|nor|oder|noch|eller|ou|ni|o";
pub(super) const BUT: &str = "but|aber|sondern|men|mais|pero|sino";
pub(super) const THE: &str = "the|this|these|that|those|my|our|its|attached|following|both|der|die|das|den|dem|\
    diese|dieses|diesen|denne|dette|le|la|les|l'|ce|cette|el|los|las|este|esta";

/// Words that change nothing, wherever they stand.
pub(super) const FILLER: &str = "please|pls|kindly|thanks|thank you|hi|hello|hey|ok|okay|actually|now|simply|always|\
    can you|could you|would you|will you|i|we|i'd|we'd|i would|we would|you|you to|let's|make sure to|make sure you|\
    be sure to|for me|for us|for now|at all|after all|anymore|it|them|to be|be|should be|must be|¿|¡|bitte|danke|mir|\
    kannst du|können sie|venligst|tak|kan du|merci|veuillez|peux-tu|pouvez-vous|s'il vous plaît|s'il te plaît|ceci|\
    por favor|gracias|puedes|esto";
pub(super) const TRANSLATE: &str = "translate|to translate|translated|translating|translation|translations|\
    a translation|localize|localise|to localize|to localise|localized|localised|convert|want|need|needs|like|require|\
    give me|make|create|produce|do|use|using|take|select|touch|übersetze|übersetz|übersetzen|übersetzen sie|\
    übersetzung|oversæt|oversætte|oversættes|oversættelse|traduis|traduire|traduisez|traduis-le|traduction|traduce|\
    traducir|traduzca|traduzcas|tradúcelo|traducción";
pub(super) const NOT: &str = "not|no|don't|dont|do not|never|neither|no longer|stop|shouldn't|should not|must not|\
    mustn't|no need for|nicht|kein|keine|weder|ikke|ingen|pas|pas de|non|nunca";
pub(super) const SKIP: &str = "skip|skipping|exclude|excluding|ignore|ignoring|omit|omitting|leave out|leaving out|\
    drop|remove|forget|forget about|avoid|without|minus|ohne|überspringe|ignoriere|uden|sans|sin|omite|ignora";
pub(super) const EXCEPT: &str = "except|except for|apart from|other than|with the exception of|außer|ausser|\
    undtagen|sauf|excepto|salvo|menos";
pub(super) const ONLY: &str = "only|just|solely|exclusively|nothing but|nothing except|limit to|limit it to|\
    restrict to|restrict it to|nur|kun|seulement|uniquement|solo|sólo|solamente";
pub(super) const ALSO: &str = "also|too|as well|not only|not just|add|include|including|additionally|in addition|\
    auch|zusätzlich|også|aussi|également|también";
pub(super) const INSTEAD: &str = "instead|rather|switch to|change to|change it to|change the language to|\
    change the target to|change the target language to|stattdessen|i stedet|plutôt|mejor";

pub(super) const INTO: &str = "into|to|in|for|as|->|=>|→|ins|in das|auf|nach|til|på|en|vers|vers le|vers l'|al|a|\
    target|targets|target language|target languages|language|languages|into these languages|\
    into the following languages|to the following languages|zielsprache|målsprog|langue cible|idioma de destino";
pub(super) const FROM: &str = "from|out of|source|source language|the source|the source language|the original|it's|\
    it's in|vom|von|aus|aus dem|fra|de|de l'|du|depuis|depuis le|depuis l'|del|desde|desde el|ausgangssprache";

/// What people call the file as a whole.
pub(super) const DOCUMENT: &str = "file|files|document|documents|doc|text|content|contents|spreadsheet|workbook|\
    table|csv|tsv|json|yaml|xlsx|docx|pptx|pdf|zip|presentation|deck|slides|book|ebook|subtitles|strings|catalogue|\
    catalog|manual|guide|report|contract|article|letter|readme|website|app|list|attachment|datei|dokument|tabelle|\
    fil|filen|dokumentet|tekst|teksten|fichier|texte|archivo|documento|texto";
pub(super) const EVERYTHING: &str = "everything|everything else|anything|anything else|all|all of it|the rest|\
    all text|all the text|alles|alt|tout|todo";
pub(super) const TEXTS: &str = "text|texts|string|strings|cell|cells|entries|values|messages|paragraphs|lines|\
    segments|ones|translations|fields|rows";

pub(super) const KEEP: &str = "keep|keeping|leave|leaving|preserve|preserving|retain|protect|lass|lasse|behalte|\
    behold|bevar|garde|garder|gardez|laisse|laisser|mantén|mantener|deja|dejar";
pub(super) const UNCHANGED: &str = "unchanged|untranslated|untouched|intact|alone|verbatim|as is|as-is|as it is|\
    as they are|as written|the same|in the original|in the original language|in the source language|unverändert|\
    uændret|inchangé|inchangés|tel quel|tels quels|sin cambios|sin traducir";

pub(super) const FORMAL: &str = "formal|formally|formell|formelle|formellen|formeller|formellem|förmlich|siezen|\
    formel|formelt|vouvoiement|sie|vous|usted";
pub(super) const INFORMAL: &str = "informal|informally|casual|casually|informell|informelle|informellen|informeller|\
    informellem|duzen|uformel|uformelt|informel|tutoiement|du|tu|tú";
/// A clause with one of these is guidance for the engine, to be passed on as it was written.
pub(super) const STYLE: &str = "tone|style|voice|register|wording|phrasing|formality|audience|readers|children|kids|\
    teenagers|teens|beginners|experts|developers|friendly|polite|politely|professional|playful|warm|neutral|natural|\
    naturally|idiomatic|literal|literally|concise|short|brief|simple|plain|technical|marketing|persuasive|inclusive|\
    gender-neutral|slang|jargon|anglicisms|humour|humor|funny|spelling|ton|stil|anrede|tono|estilo";

/// Hints that a clause which was not understood is a negative one.
pub(super) const DOUBT: &str = "n't|cannot|none|nothing|nor|unless|less|least|unnecessary|unneeded|unwanted|wrong|\
    refrain|hate|excluded|skipped|ignored|omitted|off|out|ne|jamais|aldrig|nie|niemals";
pub(super) const CONDITION: &str = "if|unless|when|whenever|where|wherever|whose|which|that|provided|wenn|hvis|si";
/// Words that start a remark of its own after a complete statement.
pub(super) const REMARK: &str = "for|with|without|using|so|because|since|while|by|before|after|in|on|at|as|like|\
    für|mit|ohne|med|uden|pour|avec|sans|para|con|sin";

pub(super) const NOUNS: [(Axis, &str); 7] = [
    (
        Axis::Column,
        "column|columns|col|cols|field|fields|spalte|spalten|kolonne|kolonnen|colonne|colonnes|columna|columnas",
    ),
    (Axis::Sheet, "sheet|sheets|worksheet|worksheets|tab|tabs|blatt|tabellenblatt|ark|arket|feuille|onglet|hoja"),
    (Axis::Key, "key|keys|namespace|namespaces|section|sections|group|schlüssel|nøgler|clé|clés|clave|claves"),
    (Axis::Row, "row|rows|zeile|zeilen|række|rækker|ligne|lignes|fila|filas"),
    (Axis::Slide, "slide|slides|folie|folien|dias|diapositive|diapositives|diapositiva|diapositivas"),
    (Axis::Page, "page|pages|seite|seiten|side|sider|página|páginas"),
    (Axis::File, "file|files|folder|folders|directory|directories"),
];

pub(super) fn is_among(word: &str, phrases: &str) -> bool {
    phrases.split('|').any(|phrase| phrase == word)
}

/// Whether a word belongs to the grammar, and so cannot be part of a name that the file does not have.
pub(super) fn is_keyword(word: &str) -> bool {
    static KEYWORDS: LazyLock<HashSet<&str>> = LazyLock::new(|| {
        let sets = [
            PAUSE,
            AND,
            OR,
            BUT,
            THE,
            FILLER,
            TRANSLATE,
            NOT,
            SKIP,
            EXCEPT,
            ONLY,
            ALSO,
            INSTEAD,
            INTO,
            FROM,
            EVERYTHING,
            KEEP,
            UNCHANGED,
            DOUBT,
            CONDITION,
            REMARK,
            "an|of|is|are|should|must|stay|stays|remain|remains|every|each|\
            any|other|some|new|under|called|named|formal|informal|empty|first|last|can|could|would|overwrite",
        ];
        sets.into_iter().chain(NOUNS.map(|(_, nouns)| nouns)).flat_map(|set| set.split('|')).collect()
    });
    KEYWORDS.contains(word)
}

pub(super) fn is_negative(word: &str) -> bool {
    word.ends_with("n't") || [NOT, SKIP, EXCEPT, DOUBT].iter().any(|set| is_among(word, set))
}
