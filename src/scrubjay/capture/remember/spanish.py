from .language import Cue, Cues, Language, Words

# The imperative looks like the third person, so verbs that programs do ("devuelve", "falla") are left out.
AR = (
    "(?:us|utili[zc]|ejecut|pas|lan[zc]|agreg|agregu|modific|modifiqu|edit|toc|toqu|borr|elimin|cambi|cre|dej|guard"
    "|pregunt|avis|revis|comprueb|verific|verifiqu|actuali[zc]|document|explic|expliqu|contest|habl|llam|trat|evit"
    "|nombr|instal|commite|pushe|merge|formate|valid|import|prueb|mezcl|hardcode|asegur|confirm|despleg|despliegu"
    r"|tip|logue|gener|coloc|orden|separ|firm|cierr|limpi|escap|respet|consult|mencion|coment|\w{3,}i[zc]|\w{3,}ifi"
    r"(?:c|qu))"
)
ER = "(?:escrib|respond|añad|sub|corr|inclu[iy]|met|asum|abr|pid|sig|sigu|defin|prefier|le|divid|envuelv)"
DO = f"(?:(?:{AR}a|{ER}e|haz|hace|pon|pone|manten|di|ten)(?:me|lo|la|los|las|te)?)"
# An ending in -es is a subjunctive, and so an order, unless the verb is one of the few common ones in -er and -ir.
INDICATIVE = f"(?:{ER}|hac|pon|tien|sab|dic|pued|entiend|quier|consigu|resuelv|er|ant|v)es"
DO_NOT = f"(?:(?:me |lo |la |le |te )?(?:(?!{INDICATIVE})\\w{{2,}}e|{ER}a|haga|ponga|diga|exponga|vuelva)s)"
INFINITIVE = r"(?:\w+[aei]r(?<!cualquier)(?<!ayer))"
PLACE = "(?:proyecto|repo|repositorio|equipo)"

SPANISH = Language(
    name="es",
    script="[a-z]",
    reminders=Cues(
        Cue(
            "^(?:recuerd[ae]n?|(?:quiero|necesito) que recuerdes|recorda[dr]?|acuerdate|acordate)(?:lo)?"
            "(?: (?:siempre|bien|globalmente))?"
            "(?:(?: de)? (?:que|esto|eso|lo siguiente|para|no)|(?=:|$)|(?= ~(?:siempre|nunca|cada|antes de)))",
            "Recuerda que usamos pnpm.",
        ),
        Cue(
            "^(?:que )?(?:no|nunca) (?:te |lo |se te )?olvides?(?:(?: de)? (?:que|esto|eso)|(?=:|$)"
            "|(?= ~(?:siempre|nunca|cada)))",
            "No olvides que la base es compartida.",
        ),
        Cue(
            "^(?:ten|tene|tenga|tened|tener|toma)(?:lo)? (?:siempre )?(?:en cuenta|presente|en mente)",
            "Ten presente que hay dos colas.",
        ),
        Cue(
            "^(?:apunta|anota)(?:te|lo|telo)?(?: (?:que|esto|eso)|(?=:|$))|^toma nota|^memoriza(?:lo)?|^nota(?=:| que)"
            "|^guarda(?:lo)? (?:esto )?en (?:tu|la) memoria(?=:|$| que)"
            "|^(?:nueva |otra |una )?(?:regla|norma|convencion|recordatorio)(?: \\w+){0,2}(?=:)"
            "|^te recuerdo que|^que (?:sepas|conste|quede claro) que",
            "Anota esto: el puerto es 8081.",
        ),
        Cue(
            "^(?:que sepas )?para (?:el futuro|futuras? (?:referencias?|sesiones|ocasiones))|^como referencia futura"
            "|^para que (?:lo )?(?:sepas en el futuro|recuerdes|tengas en cuenta)",
            "Para el futuro: se despliega los lunes.",
        ),
    ),
    lasting=Cues(
        Cue(
            "a partir de (?:ahora|hoy|este momento|ya)|(?:de|desde) (?:ahora|aqui|hoy|aca) en (?:adelante|mas)"
            "|^desde (?:ahora|hoy)|en lo sucesivo|^en adelante",
            "A partir de ahora usa tabuladores.",
        ),
        Cue(
            f"^(?:para )?la proxima(?: vez)?(?=:|$| que| no| {DO})|^en el futuro(?= no| {DO})",
            "La próxima vez pregunta antes.",
        ),
        Cue("^(?:por|como) (?:norma|regla)(?: general)?", "Por norma, nada de lógica en las vistas."),
    ),
    rules=Cues(
        Cue(
            f"^(?:nunca|jamas) (?:mas |jamas )?(?:{DO_NOT}|{INFINITIVE})|^no {DO_NOT} …(?:nunca|jamas)"
            f"|^no vuelvas a {INFINITIVE}|^nunca se debe|bajo ningun concepto",
            "Nunca subas secretos.",
        ),
        Cue(
            f"^siempre (?!que)(?:{DO}|{INFINITIVE})|^(?:{DO}|{INFINITIVE}) (?:\\S+ ){{0,3}}siempre(?<!como siempre)",
            "Usa siempre tipos.",
        ),
        Cue(
            "(?:^|aqui |proyecto |repo )(?:siempre|nunca) (?:hay que|debes|tienes que|se debe"
            "|(?!hemos|tenemos|vemos|recibimos)\\w+[aei]mos)"
            "|^(?:hay que|debes|tienes que|quiero que(?: \\w+s)?|(?!hemos|tenemos|vemos|recibimos)\\w+[aei]mos) "
            "(?:siempre|nunca)",
            "Nunca hacemos push a main.",
        ),
        Cue(
            f"^(?:(?:siempre|cada vez) que (?:{DO_NOT}|te pida)|(?:antes|despues) de cada) ~\\b{DO}"
            f"|^{DO} …(?:antes|despues) de cada (?:commit|push|cambio)|^(?:cuando|al|antes de|para) …siempre {DO}",
            "Cada vez que cambies el esquema, avísame.",
        ),
        Cue(
            f"^(?:en|para) todos (?:mis|los) (?:proyectos|repos):? (?:{DO}|quiero|no)",
            "En todos mis proyectos usa ruff.",
        ),
        Cue(
            "^(?:nuestra (?:convencion|regla|norma)|la (?:convencion|regla|norma) aqui) es",
            "Nuestra convención es snake_case.",
        ),
    ),
    tastes=Cues(
        Cue("^(?:yo )?(?:siempre )?prefiero (?!(?:el|la|est[aeo]|es[aeo]|lo)\\b)\\w+", "Prefiero commits pequeños."),
        Cue("^(?:no )?me gustan? (?:que me|las respuestas|las explicaciones)", "Me gustan las respuestas breves."),
        Cue(
            "^(?:llamame|puedes llamarme|me llamo) (?!cuando|si)\\w+|^tuteame|^(?:tratame|hablame) de (?:tu|usted|vos)",
            "Llámame Inés.",
        ),
    ),
    hints=Cues(
        Cue(f"^(?:recuerda|recorda|acuerdate de|acordate de) {INFINITIVE}", "Recuerda activar el entorno."),
        Cue(
            f"^en (?:este|nuestro) {PLACE} (?:\\S+ ){{0,3}}"
            "(?:(?!tenemos|necesitamos|vemos|estamos)\\w+[aei]mos|se (?:usa|escribe)n?|usa|van|deben)",
            "En este proyecto usamos uv.",
        ),
        Cue(
            "(?:siempre|nunca) (?:deben|tienen que)|deben (?:\\w+ )?siempre|^aqui (?:no |solo )?usamos"
            "|siempre en (?:ingles|español)",
            "Las migraciones siempre deben ser reversibles.",
        ),
    ),
    moment=Cues(
        Cue(
            "por ahora|de momento|por el momento|esta vez|(?:por|solo) hoy"
            "|(?:en|para|durante) esta (?:sesion|tarea|conversacion)",
            "Por ahora usa siempre el mock.",
        )
    ),
    frames=Cues(
        Cue(
            "dij[oe]ron|dijo|dicen?|escribio|segun|para que|^haz que|^traduce",
            "Luis dijo que a partir de ahora hay guardia.",
        )
    ),
    doubts=Cues(
        Cue(
            "(?:la|el) (?:app|aplicacion|web|pagina|boton|formulario|sistema|usuario) (?:debe|deberia|tiene que)"
            "|siempre (?:pasa (?:lo|esto|que)|lanza (?:una? )?(?:error|excepcion)|(?:\\w+ )?(?:el|lo|la) mism[oa])"
            "|pasa siempre$",
            "A partir de ahora la web debe cargar en inglés.",
        )
    ),
    lead=Words(
        "y|pero|ademas|tambien|por favor|porfa|oye|ah|ok|vale|bueno|por cierto|ojo|importante|otra cosa|eso si"
        "|(?:puedes|podrias|podes)(?= recordar| tener)"
    ),
    hollow=Words(
        "esto|eso|lo|siguiente|que|de|para|la|proxima|vez|el|futuro|siempre|nunca|bien|asi|hazlo|hagas|gracias|en"
    ),
    question=Words("\\A(?:por que|como(?! referencia| regla)|cual|donde|deberiamos|sabes|te acuerdas|recuerdas)"),
    polite=Words(
        "(?:puedes|podrias|podes) (?:recordar que|tener en cuenta|…(?:siempre|a partir de ahora))"
        "|(?:vale|ok|de acuerdo) ?\\?"
    ),
    task=Words(
        "arregla|corrige|añade|agrega|crea|implementa|escribe|quita|cambia|renombra|actualiza|refactoriza|luego"
    ),
    pasted=Words("(?:dice|dijo|escribio|pone|^traduce…|^resume…)(?: \\w+){0,2}:"),
    sequel=Words("porque|si no|de lo contrario|es que|ya que|excepto|salvo|usa|en su lugar"),
    personal=Words(
        "respondeme|contestame|hablame|llamame|tuteame|explicame|me llamo|mi nombre|prefiero|me gustan?|soy|respuestas"
        "|(?:responde|contesta|habla|responder\\w*) (?:siempre )?en|disculp\\w+|^uso|que uso"
    ),
    everywhere=Words(
        "(?:todos (?:mis|los)|cualquier|cada) (?:proyectos?|repos?|repositorios?)|regla global"
        "|(?:^|(?:recuerda\\w*|guarda\\w*) (?:esto )?)(?:globalmente|de forma global|a nivel global)"
    ),
    here=Words(f"este {PLACE}|(?<!de )aqui"),
)
