from .language import Cue, Cues, Language, Words

STEM = (
    "(?:verwend|benutz|nutz|schreib|antwort|frag|mach|führ|leg|pack|setz|füg|halt|lass|prüf|test|erklär|committ?|push"
    "|merg|änder|lösch|bearbeit|fass|erstell|speicher|vermeid|acht|arbeit"
    "|start|benenn|logg|check|zeig|sag|nenn|bau|rebas|deploy|erzeug|ergänz|entfern|bevorzug|schließ|behandl|ruf"
    r"|(?!funktion|pass|exist|reag)\w{2,}ier)"
)
DO = f"(?:{STEM}e?|nimm|gib|sprich|sei)"
INFINITIVE = f"(?:(?:an|aus|ab|ein|hinzu|mit|nach|durch|über)?(?:{STEM}e?n|nehmen|geben))"
ALWAYS = (
    "(?:immer(?! (?:noch|wieder|wenn|mehr|nur|der|das gleiche))(?<!wie immer)(?<!noch immer)|nie|niemals|stets"
    "|grundsätzlich)"
)
FINITE = "(?:ist|sind|wird|werden|war|kann|können|muss|müssen|soll|sollte|sollen|will|hat|habe|haben|ich|du|man|lässt)"
PLACE = "(?:projekt|repo|repository|team)"

GERMAN = Language(
    name="de",
    script="[a-z]",
    reminders=Cues(
        Cue(
            "^merke? (?:es |das )?dir|^merken sie sich|^(?:merke|merken|zum merken)(?=:|$)|^dir (?:bitte |das )?merken",
            "Merk dir, dass wir uv nutzen.",
        ),
        Cue(
            "^denke? (?:bitte )?(?:immer )?(?:bitte )?da?ran(?=:|$| dass| wir)(?! (?!dass)…zu \\w+$| …\\w+zu\\w+en$)",
            "Denk daran, dass die DB geteilt ist.",
        ),
        Cue(
            "^(?:vergiss (?:das |es |bitte )*(?:nicht|nie)|nicht vergessen)(?=:|$| dass)(?! (?!dass)…zu \\w+$)",
            "Vergiss nicht: wir sind auf Java 17.",
        ),
        Cue(
            "^behalte? (?:das |bitte |immer )*im (?:hinter)?kopf|^(?:beachte|bedenke)(?: bitte)?(?=:|$| dass)"
            "|^notiere? (?:dir|das|dass)|^halte? (?:bitte |das )*fest|^zur erinnerung"
            "|^(?:neue |wichtige |globale )?(?:\\w*regel|notiz|konvention|merksatz)(?=:)",
            "Behalte im Hinterkopf, dass es zwei Queues gibt.",
        ),
        Cue(
            "^(?:(?:nur )?zur info |hinweis )?(?:für die zukunft|fürs? (?:das )?nächstes? mal|für später(?=:))",
            "Für die Zukunft: Releases sind dienstags.",
        ),
    ),
    lasting=Cues(
        Cue(
            "ab (?:jetzt|sofort)(?! geht)|^ab heute|von (?:nun|jetzt) an|(?:zu)?künftig|in zukunft|fortan",
            "Ab sofort Tabs verwenden.",
        ),
        Cue("^(?:beim |das )?nächste[ns]? mal", "Nächstes Mal bitte erst fragen."),
    ),
    rules=Cues(
        Cue(
            f"^{DO} (?!(?:ich|wir|ist|schlägt|läuft|\\w+iert) )(?:\\S+ ){{0,4}}{ALWAYS}(?! fehl)",
            "Verwende immer Typen.",
        ),
        Cue(f"^(?!…\\b{FINITE}\\b)…\\b{ALWAYS} …\\b{INFINITIVE}$", "Secrets niemals einchecken."),
        Cue(
            f"^(?:wir {STEM}e?n|(?:hier|bei uns) {STEM}e?n wir|du (?:sollst|musst|darfst)) (?:\\S+ ){{0,3}}{ALWAYS}",
            "Wir pushen nie auf main.",
        ),
        Cue(
            f"^(?:(?:immer|jedes mal) wenn du|(?:vor|nach) jede[mr]) ~(?:^{DO}|\\b{INFINITIVE}$)",
            "Immer wenn du das Schema änderst, sag Bescheid.",
        ),
        Cue(
            "^gilt (?:für alle projekte|global|überall)|^(?:in|für) allen? (?:meinen? )?projekten?"
            f"(?=:| gilt| bitte| …{INFINITIVE}$)",
            "Für alle Projekte: keine Emojis.",
        ),
        Cue(
            "^unsere (?:konvention|regel) (?:ist|lautet)|^(?:bei uns|hier|generell|grundsätzlich) gilt",
            "Bei uns gilt: erst testen.",
        ),
    ),
    tastes=Cues(
        Cue("^ich bevorzuge (?!(?:die|den|das|diese[ns]?|option|variante)\\b)\\w+", "Ich bevorzuge kleine Commits."),
        Cue("^ich (?:mag|hasse) (?:\\w+ ){0,3}(?:antworten|erklärungen|emojis|wenn du)", "Ich mag kurze Antworten."),
        Cue("^nenne? mich \\w+|^ich heiße|^duze? mich|^du kannst mich (?:\\w+ )?(?:duzen|nennen)", "Nenn mich Kai."),
    ),
    hints=Cues(
        Cue(
            f"^(?:in (?:diesem|unserem) {PLACE}|bei uns|hier) (?:{STEM}e?n wir|gilt)"
            f"|^zur info:? wir|^wir {STEM}e?n (?:\\S+ ){{0,2}}(?:nicht|kein\\w*|nur|ausschließlich)",
            "In diesem Projekt nutzen wir uv.",
        ),
        Cue(
            f"(?:müssen|dürfen|sollen|gehören) {ALWAYS}|^auf keinen fall"
            "|bitte (?:immer|nie|niemals)|immer auf (?:englisch|deutsch)",
            "Migrationen müssen immer umkehrbar sein.",
        ),
        Cue("^denke? da?ran", "Denk dran, das venv zu aktivieren."),
    ),
    moment=Cues(
        Cue(
            "erst ?mal|vorerst|fürs erste|diesmal|dieses mal|(?:nur|für) heute"
            "|(?:in|für) dieser? (?:session|sitzung|aufgabe)",
            "Verwende vorerst immer den Mock.",
        )
    ),
    frames=Cues(
        Cue("sagte?|meinte?|schreibt|schrieb|gesagt|steht|laut|^übersetze?", "Jan meinte, ab jetzt gibt es Reviews.")
    ),
    doubts=Cues(
        Cue(
            "(?:app|anwendung|seite|button|formular|system|nutzer) (?:soll|muss)\\w*|(?:soll|muss)\\w* (?:die|der|das) "
            "(?:app|anwendung|seite|button|formular|system|nutzer)|vielleicht|eventuell|immer sichtbar",
            "Ab jetzt soll die App dunkel starten.",
        )
    ),
    lead=Words(
        "und|aber|bitte|auch|außerdem|übrigens|ach ja|ok|also|wichtig|achtung|noch was|(?:kannst|könntest) du(?= dir)"
    ),
    hollow=Words("das|dies|es|dass|folgendes|gut|für|später|die|zukunft|immer|nie|wieder|so|mach|danke|gilt"),
    question=Words("\\A(?:warum|wieso|wie|was|sollte?n? (?:wir|ich)|sollen wir|erinnerst du|weißt du)"),
    polite=Words(
        "(?:kannst|könntest) du (?:dir (?:bitte |das )?merken|…(?:ab jetzt|ab sofort|in zukunft|künftig))"
        "|(?:ok|okay|ja) ?\\?"
    ),
    task=Words("fixe?|behebe?|repariere?|füge?|baue?|erstelle?|implementiere?|schreibe?|entferne?|ändere?|danach|dann"),
    pasted=Words("(?:steht|sagt|schreibt|schrieb|^übersetze?…)(?: \\w+){0,2}:"),
    sequel=Words("weil|sonst|denn|außer|stattdessen|…stattdessen|nimm|grund"),
    personal=Words(
        "antworte|antworten|sprich|duze?n?|siezen|nenne? mich|ich (?:heiße|bevorzuge|mag|bin|nutze|benutze)|mein name"
        "|entschuldig\\w+|erkläre? mir"
    ),
    everywhere=Words(
        "(?:allen?|jede[ms]) (?:meinen? )?(?:projekt(?:en?)?|repos?)|projektübergreifend|egal in welchem"
        "|(?:dir|das|gilt) (?:global|überall)|globale regel"
    ),
    here=Words(f"diese[ms] {PLACE}|hier"),
)
