"""What makes a sentence lasting in Brazilian Portuguese. Accents are left out, as people often do."""

from stilltrue.learn.wording.cue import TOOLS, Cue, any_of

START = r"(?:^|[,;:(] ?|[-–—] |\b(?:e|mas|entao|tambem|por favor|so|aqui) )"
# Formal and spoken imperatives, and the infinitive that written rules use.
PRACTICE = (
    "(?:"
    + any_of("""
        us utiliz rod execut commit comit test valid document formate format instal import cham edit alter
        mock assin pergunt consult nome deix evit adicion cri ativ mostr fal atualiz revis salv guard apag
        remov escrev respond mex sub inclu assum invent pul trabalh trat ger confirm avis envi mand
    """)
    + "(?:e|a|ar|er|ir)|"
    + any_of("""
        faca faz fazer siga segue seguir mantenha mantem manter coloque coloca colocar verifique verifica verificar
        prefira prefere preferir explique explica publique modifique modifica peca pede leia de seja pesquise
    """)
    + ")"
)
TASK = any_of("""
    adicione corrija corrige crie cria implemente atualize remova apague mude mova renomeie refatore veja mostre
    tente continue prossiga termine investigue revise analise encontre abra gere leia arrume arruma
""")
MODAL = r"(?:devem?|devemos|precisam?|precisamos|tem (?:que|de)|temos (?:que|de))"
POINTER = r"(?:isso|isto|[dn]?ess[ea]s?|[dn]?est[ea]s?|aquel[ea]s?|el[ea]s?|[oa]s?|n[oa]s?|nada)\b"
PROJECT = r"(?:projeto|repo|repositorio|monorepo|time|equipe|empresa|maquina|computador)"
CRAFT = any_of("""
    commits? push prs branch(?:es)? main master testes comentarios docstrings emojis? mocks? imports dependencias
    migracoes migrations segredos tipos tabs espacos aspas logs gambiarras? producao homologacao respostas
    portugues ingles deploy ambiente_virtual
""")
HABIT = any_of("""
    usamos utilizamos preferimos seguimos mantemos guardamos rodamos escrevemos fazemos adotamos trabalhamos
    colocamos nomeamos publicamos suportamos aceitamos commitamos versionamos evitamos
""")
SPOKEN_HABIT = any_of(
    "usa utiliza prefere segue mantem guarda roda escreve faz adota trabalha coloca commita"
)

FOR = [
    Cue(
        "standing",
        4,
        r"\b(?:de agora em diante|daqui (?:pra|para|em) (?:a )?(?:frente|diante)|a partir de (?:agora|hoje)|"
        r"de hoje em diante|nunca mais)\b",
    ),
    Cue(
        "standing",
        3.5,
        rf"^(?:no futuro|[dn]as? proximas? vez(?:es)?),? (?:nao |me )?(?:{PRACTICE}|{TASK})\b",
    ),
    Cue(
        "standing", 2, r"\b(?:no futuro|[dn]as? proximas? vez(?:es)?|como regra|via de regra|por convencao)\b"
    ),
    Cue(
        "standing",
        2.5,
        rf"{START}(?:lembre|lembra|lembrando|tenha em mente|nao (?:se )?esque[cç][ae] (?:de )?que)\b",
    ),
    Cue("standing", 2, r"\b(?:ja (?:te |lhe )?(?:falei|disse|pedi)|quantas vezes)\b"),
    Cue("standing", 1.5, r"^(?:obs|importante|atencao|regra|nota)\b"),
    Cue("rule", 4, rf"{START}(?:sempre|nunca|jamais) (?:me |se )?(?:{PRACTICE}|{TASK})\b"),
    Cue("rule", 4, rf"{START}{PRACTICE} sempre\b"),
    Cue("rule", 4, rf"\b(?:voce|vc|a gente|nos) (?:(?:sempre|nunca) {MODAL}|{MODAL} sempre)\b"),
    Cue(
        "rule",
        4,
        rf"\b(?:sempre|nunca) (?:{HABIT}|devemos|uso)\b|\bquero que (?:voce |vc )?(?:sempre|nunca)\b",
    ),
    Cue("rule", 2.5, rf"\b(?:sempre|nunca) {MODAL}\b|\b{MODAL} (?:ser |estar |ficar )?sempre\b"),
    Cue("rule", 3, r"\b(?:e|sao|esta) (?:proibid|obrigatori)[oa]s?\b|\bnao e permitido\b"),
    Cue("rule", 3, rf"^(?:tod[oa]s? |cada |qualquer )(?:[\w-]+ ){{1,4}}(?:{MODAL}|passa|vai|fica)\b"),
    Cue("rule", 3, r"^(?:[oa]s )?\w+s (?:[\w-]+ ){0,3}(?:devem|precisam|tem que|ficam|vao (?:em|n[oa]))\b"),
    Cue("rule", 2, rf"{START}nao {PRACTICE} (?!{POINTER})|{START}(?:pare|para) de \w+r (?!{POINTER})"),
    Cue(
        "rule",
        2.5,
        rf"{START}(?:use|usa|utilize|rode|roda) .{{1,50}}?(?:,? (?:e )?nao|,? nunca| em vez d| no lugar d|"
        rf" ao inves d)",
    ),
    Cue("rule", 2, rf"{START}(?:use|usa|utilize) (?:o )?(?:{TOOLS}|CODE)\b"),
    Cue("rule", 3, rf"{START}(?:prefira|evite|evita|de preferencia a) (?!{POINTER})"),
    Cue(
        "rule",
        3.5,
        rf"\b(?:{HABIT}|a gente (?:so |nao |sempre |nunca )?{SPOKEN_HABIT}) (?!(?:isso|isto|ess[ea]|"
        rf"est[ea])\b)",
    ),
    Cue(
        "rule",
        3.5,
        rf"\b(?:[eo]|est[ea]|ess[ea]|noss[oa]|meu|minha|a) {PROJECT} (?:so |nao )?(?:usa|utiliza|exige|segue|"
        rf"roda)\b",
    ),
    Cue(
        "rule",
        3.5,
        r"\b(?:noss[oa]|[oa]|minha) (?:convencao|padrao|politica|regra|preferencia)(?: aqui|"
        r" d[oa] \w+)?(?: e\b|:)",
    ),
    Cue("rule", 3.5, rf"\b(?:prefiro|odeio|detesto|nao gosto de) (?!{POINTER})"),
    Cue("rule", 3.5, rf"\b(?:estou|estamos|to|eu uso) (?:no |usando |rodando )?(?:o )?(?:{TOOLS}|mac)\b"),
    Cue(
        "rule",
        3,
        r"\b(?:ficam? (?:em|n[oa]|dentro)|roda (?:na porta|no docker|dentro)|"
        r"nao (?:esta|tem) instalad[oa])\b",
    ),
    Cue("rule", 3.5, r"^(?:meu nome e|me chame de|pode me chamar de)\b"),
    Cue("rule", 3, r"\b(?:voce|vc) nao (?:deve|deveria|pode) (?!ter\b)\w+r\b"),
    Cue(
        "rule",
        3,
        rf"{START}(?:nao (?:me pergunte|peca desculpas?|invente|assuma)|"
        rf"pare de (?:me )?(?:perguntar|pedir|inventar))",
    ),
    Cue(
        "rule",
        2.5,
        rf"\b{MODAL} ser (?:escrit|feit|nomead|salv|guardad|testad|executad|revisad|instalad)[oa]s?\b",
    ),
    Cue(
        "rule", 3, r"\bnao precisa (?:me )?(?:pedir|perguntar|confirmar)\b|\bnunca (?:se )?esque[cç][ae] de\b"
    ),
    Cue("rule", 2, rf"\b(?:voce|vc) {MODAL} {PRACTICE}\b"),
    Cue("rule", 3, r"^(?:sem|nada de) (?:emojis?|comentarios|mocks|gambiarras?|fallbacks?)\b"),
    Cue("rule", 3, rf"{START}(?:escrev|respond|fal)[ae]\b(?: \w+){{0,4}} em (?:portugues|ingles|pt-br)\b"),
    Cue("rule", 3, rf"{START}(?:so|somente|apenas) {PRACTICE}\b.{{0,40}} (?:quando|se|depois que) eu\b"),
    Cue("rule", 3, r"\b(?:o comando|o jeito|a forma|o caminho|a porta) (?:cert|corret)[oa] (?:\w+ ){0,4}e\b"),
    Cue("rule", 2, rf"^(?:aqui|nes[st][ea] {PROJECT}),? [oa]s? (?:\w+ ){{1,4}}(?:e|sao|ficam?)\b"),
    Cue("recurring", 3, r"^(?:sempre que|toda vez que|cada vez que) (?:voce|vc|for)\b"),
    Cue(
        "recurring",
        2.5,
        r"\b(?:sempre que|toda vez que|todas as vezes que|cada vez que) (?:voce|vc|for|\w+[aei]r)\b",
    ),
    Cue(
        "recurring",
        2,
        r"\b(?:antes de|depois de|apos|a|em) (?:cada|todo|toda|qualquer) (?:commit|push|mudanca|alteracao|pr|"
        r"merge|deploy|tarefa)",
    ),
    Cue("recurring", 1.5, r"\b(?:ao|antes de|quando for) \w+[aei]r\b(?! (?:isso|isto|ess[ea]|est[ea])\b)"),
    Cue("recurring", 1.5, r"\b(?:a menos que eu|sem (?:me )?(?:perguntar|pedir|avisar)|sem (?:a )?minha)\b"),
    Cue(
        "reach",
        1.5,
        rf"\b(?:ness[ea]|nest[ea]|n[oa] noss[oa]|em tod[oa]s? (?:os )?(?:meus )?|em qualquer|"
        rf"na minha) ?{PROJECT}s?\b",
    ),
    Cue("subject", 1, rf"\b(?:{TOOLS}|{CRAFT})\b"),
    Cue("subject", 0.5, "CODE"),
    Cue("imperative", 1, rf"(?:^|, )(?!de ){PRACTICE} (?!{POINTER})"),
]

AGAINST = [
    Cue(
        "temporary",
        -9,
        r"\b(?:por enquanto|por ora|por agora|des[st]a vez|so hoje|(?<!de )hoje|temporari\w+|no momento|"
        r"ainda nao)\b",
    ),
    Cue(
        "temporary",
        -9,
        r"\b(?:n|para |pra )es[st][ea] (?:tarefa|pr|sessao|caso|commit|teste|etapa|conversa|branch)\b",
    ),
    Cue("temporary", -1, r"\b(?:(?<!de )agora|ainda|primeiro|atualmente)\b"),
    Cue(
        "pointing",
        -1,
        rf"\b[dn]?(?:isso|isto|ess[ea]s?|estes?)\b(?! {PROJECT})|"
        rf"\b(?:acima|abaixo|linha \d+|passo \d|fase \d)",
    ),
    Cue("request", -1.5, r"\b(?:vamos|vou|voce pode|poderia|gostaria)\b"),
    Cue("request", -1, rf"^(?:por favor,? )?{TASK}\b"),
    Cue("specifying", -1.5, r"^(?:se|caso)\b(?! (?:voce|vc|eu|for)\b)|\b(?:ele|ela|isso) deve\b"),
    Cue("specifying", -3, r"\bdevem? (?:poder|conseguir|passar|funcionar)\b|^os? usuarios? deve"),
    Cue("story", -1.5, r"\b(?:foi|estava|ontem|parece|tentei|recebi|deu|fez)\b"),
    Cue("hearsay", -9, r"(?<!\bja )(?<!\bte )(?<!\beu )\b(?:diz|disse|falou|escreveu|sugere|recomenda)\b"),
    Cue("doubt", -1.5, r"\b(?:talvez|sera que|nao sei|acho que)\b"),
]

QUESTION = r"^(?:por que|pq|qual|quais|onde|o que|sera que|como (?:eu|faco|posso|que))\b"
COMMISSION = (
    r"\b(?:vamos|(?:voce|vc) pode|quero|preciso)\b|"
    r"^(?:agora )?(?:adicione|cri[ea]|implemente|escreva|refatore)\b"
)
CONTRADICTION = r"\b(?:esta|ta) errado\b|\bnao e (?:assim|isso|verdade)\b|^(?:nao|errado)[,.!]|^na verdade"
# Words that English does not have. A sentence with one of them is read as Portuguese.
MARKERS = frozenset(
    [
        "nao",
        "sempre",
        "nunca",
        "jamais",
        "que",
        "para",
        "pra",
        "uma",
        "voce",
        "vc",
        "aqui",
        "isso",
        "esse",
        "essa",
        "este",
        "esta",
        "neste",
        "nesse",
        "nosso",
        "nossa",
        "meu",
        "minha",
        "de",
        "da",
        "dos",
        "das",
        "em",
        "na",
        "nas",
        "nos",
        "ao",
        "pelo",
        "pela",
        "sem",
        "com",
        "por",
        "mas",
        "sao",
        "deve",
        "devem",
        "tem",
        "fica",
        "ficam",
        "gente",
        "prefiro",
        "prefira",
        "evite",
        "utilize",
        "usamos",
        "utilizamos",
        "preferimos",
        "seguimos",
        "adotamos",
        "rodamos",
        "usa",
        "estou",
        "estamos",
        "odeio",
        "os",
        "o",
        "e",
        "eu",
        "quando",
        "faca",
    ]
)
