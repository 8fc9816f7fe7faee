from .language import Cue, Cues, Language, Words

# The imperative looks like the third person, so verbs that programs do ("renvoie", "plante") are left out.
DO = (
    "(?:(?:utilise|lance|ajoute|ecris|reponds|parle|demande|mets|fais|verifie|pense|garde|prefere|privilegie|evite"
    "|explique|cree|documente|teste|nomme|respecte|suis|inclus|previens|commite?|pousse|execute|formate|range|place"
    r"|indique|donne|montre|redige|tutoie|vouvoie|(?:re)?genere|valide|type|ferme|signe|passe(?= toujours l)"
    r"|echappe|\w{3,}(?:ise|ifie)"
    r"|(?!avez|chez|assez|oubliez)\w+ez)(?:[- ](?:moi|les?|la))?)"
)
INFINITIVE = (
    r"(?:\w+(?:er|ir)(?<!hier)(?<!premier)(?<!dernier)(?<!fichier)(?<!dossier)|mettre|faire|ecrire|repondre|inclure"
    r"|suivre)"
)
PLACE = "(?:projet|repo|depot|equipe)"

FRENCH = Language(
    name="fr",
    script="[a-z]",
    reminders=Cues(
        Cue(
            "^(?:retiens|je veux que tu retiennes|retenez|retenir|memorise[rz]?)(?:-le)?(?: bien| globalement)?"
            "(?: (?:que?|ca|ceci|cela|pour)|(?= qu|:|$))|^a retenir",
            "Retiens que la CI est lente.",
        ),
        Cue(
            "^(?:souviens|rappelle|souvenez|rappelez)[- ](?:toi|vous|t ?en)(?! (?:quand|comment))"
            "|^te (?:souvenir|rappeler)(?= qu)",
            "Souviens-toi qu'on est en UTC.",
        ),
        Cue(
            "^(?:n ?)?oubliez? (?:pas|jamais)(?:(?= qu|:|$| ca)|(?= ~(?:toujours|jamais|chaque)))",
            "N'oublie pas que la base est partagée.",
        ),
        Cue(
            "^garde[rz]?(?:-le)? (?:bien |ca |cela |toujours )?(?:en tete|a l ?esprit|en memoire(?= qu|:|$))",
            "Garde à l'esprit qu'on vise Java 17.",
        ),
        Cue(
            "^(?:note[rz]?|a noter|sache[z]?)(?:-le)?(?: bien| ca| ceci)?(?= qu(?:e|on|il|ici|un|en)|:|$| pour)"
            "|^prends note"
            "|^(?:nouvelle |petit |autre )?(?:regle|convention|rappel|consigne)(?: \\w+){0,2}(?=:)"
            "|^pour (?:memoire|rappel)|^je te rappelle(?= qu)|^tiens compte du fait",
            "Note que le port est 8081.",
        ),
        Cue(
            "^(?:pour info |bon a savoir )?pour (?:plus tard|l ?avenir|le futur|la suite"
            "|les prochaines (?:fois|sessions))(?=:|$)",
            "Pour l'avenir : on livre le mardi.",
        ),
    ),
    lasting=Cues(
        Cue(
            "a partir d(?:e maintenant| ?aujourd ?hui)|dorenavant|^desormais|^a l ?avenir|^en regle generale",
            "Dorénavant, signe tes commits.",
        ),
        Cue("^(?:pour )?la prochaine fois", "La prochaine fois, demande avant."),
    ),
    rules=Cues(
        Cue(
            "^(?:ne (?:me |m|les? |la )?|n(?=[aeiou]))(?!(?:marche|fonctionne|arrive|a|est|ai|apparait|affiche|repond"
            "|part|termine) )"
            "\\w+ (?:plus )?jamais|^ne (?:plus )?jamais \\w+|^en aucun cas",
            "Ne pousse jamais sur main.",
        ),
        Cue(
            f"^(?:{DO}|{INFINITIVE}) (?:toujours|systematiquement|jamais|desormais)(?! pas)"
            f"|^{DO} …(?:a l ?avenir|avant chaque)",
            "Utilise toujours des types.",
        ),
        Cue(f"^(?:toujours|jamais) {INFINITIVE}|^jamais de", "Toujours tester avant de livrer."),
        Cue(
            "^(?:il (?:ne )?faut|faut|tu (?:ne )?dois|je veux que tu \\w+|merci de(?: ne)?|pense a"
            "|assure[- ]toi de(?: ne)?|veille a(?: ne)?) (?:toujours|jamais)"
            "|^(?:ici |chez nous )?on (?:ne )?(?!(?:n?a|n?est|obtient|voit|recoit|tombe|sait) )\\w+ (?:toujours|jamais)"
            "(?! pas)",
            "Il faut toujours relire le diff.",
        ),
        Cue(
            f"^(?:a )?chaque fois que tu ~\\b{DO}|^(?:avant|apres) chaque ~\\b{DO}",
            "Chaque fois que tu ajoutes une route, documente-la.",
        ),
        Cue(f"^(?:dans|pour|sur) tous (?:mes|les) projets:? (?:{DO}|je|pas)", "Dans tous mes projets, utilise ruff."),
        Cue("^(?:notre (?:convention|regle)|la (?:convention|regle) ici) c?est", "Notre convention est le snake_case."),
    ),
    tastes=Cues(
        Cue(
            "^(?:moi )?je prefere (?!(?:le|la|ce|cette|celui|celle|ca|loption|lautre|ta|ton)\\b)\\w+",
            "Je préfère les petits commits.",
        ),
        Cue(
            "^(?:j ?aime|je n ?aime pas|je deteste) (?:bien )?(?:que tu|quand tu|les (?:reponses|explications))",
            "J'aime les réponses courtes.",
        ),
        Cue(
            "^(?:appelle[- ]moi|je m ?appelle|tu peux m ?appeler) (?!quand|si)\\w+|^(?:tutoie|vouvoie)[- ]moi"
            "|^tu peux me tutoyer",
            "Appelle-moi Léa.",
        ),
    ),
    hints=Cues(
        Cue(
            f"^(?:(?:dans|sur) (?:ce|notre) {PLACE}|chez nous) (?:on (?!a |est |voit )|pas de|{DO}"
            "|les \\w+ (?:sont en|doivent))"
            "|^pour info on|^on n?utilise (?:\\S+ ){0,2}(?:pas|jamais|uniquement)",
            "Sur ce projet on utilise uv.",
        ),
        Cue(
            "doivent (?:toujours|jamais)|toujours en (?:anglais|français)|^ne (?:touche|modifie) plus",
            "Les migrations doivent toujours être réversibles.",
        ),
    ),
    moment=Cues(
        Cue(
            "pour (?:l ?instant|le moment|aujourd ?hui)|cette fois"
            "|(?:pour|dans|pendant) cette (?:session|tache|conversation)",
            "Pour l'instant utilise toujours le mock.",
        )
    ),
    frames=Cues(
        Cue(
            "(?<!ai )dit|disent|a ecrit|indique|selon|d ?apres|en sorte|pour que|^traduis",
            "Paul a dit que dorénavant on livre le lundi.",
        )
    ),
    doubts=Cues(
        Cue(
            "(?:l ?appli\\w*|le (?:site|bouton|formulaire|systeme)|la page|l ?utilisateur) (?:doit|devra|devrait)"
            "|toujours (?:la|le) meme",
            "Désormais la page doit charger en anglais.",
        )
    ),
    lead=Words(
        "et|mais|aussi|stp|svp|s ?il (?:te|vous) plait|au fait|ah|ok|bon|alors|donc|sinon|attention|important|surtout"
        "|(?:peux|pourrais)[- ]tu|(?:est-ce que )?tu peux(?= retenir| noter| te | garder)"
    ),
    hollow=Words(
        "ca|ceci|cela|le|la|que?|de|bien|pour|plus tard|suite|prochaine fois|toujours|jamais|ne|fais|comme|merci|dans"
    ),
    question=Words("\\A(?:pourquoi|comment|est-ce qu\\w+|faut-il|doit-on|tu te (?:souviens|rappelles))"),
    polite=Words(
        "(?:(?:peux|pourrais)[- ]tu|tu peux) (?:(?:retenir|noter|te souvenir|te rappeler) qu\\w+|garder en tete"
        "|toujours)"
        "|(?:ok|d ?accord) ?\\?"
    ),
    task=Words("corrige|repare|ajoute|cree|implemente|ecris|supprime|change|renomme|refactorise|ensuite|puis"),
    pasted=Words("(?:dit|a ecrit|indique|^traduis…|^resume…)(?: \\w+){0,2}:"),
    sequel=Words("parce qu\\w+|car|sinon|sauf|ca|ils?|elles?|utilise|a la place"),
    personal=Words(
        "(?:reponds|repondez|parle|appelle|explique)[- ]moi|tuto[iy]\\w+|vouvo[iy]\\w+|je m ?appelle|je prefere|j ?aime"
        "|je suis|j ?utilise|reponses|(?:reponds|repondre|parle) (?:toujours )?en|t ?excuser"
    ),
    everywhere=Words(
        "tous (?:mes|les) (?:projets|repos|depots)|(?:quel que soit le|n ?importe quel|chaque) projet|regle globale"
        "|(?:retiens|memorise|note) (?:\\w+ )?globalement"
    ),
    here=Words(f"ce {PLACE}|ici"),
)
