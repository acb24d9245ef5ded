"""The words that say nothing about a subject, in English and Portuguese."""

from stilltrue.learn.wording.cue import word_set

FILLER = word_set("""
    a an the this that our my your we you i it is are be do does to of in on at for with by as and so also
    just please always use uses using used should must need here project repo repository codebase make sure
    actually remember o os as um uma e de da dos das em na nas nos para pra com por favor sempre usa usamos
    usar utilize deve devem gente aqui neste nesse projeto voce que
""")
DENIALS = word_set("not never no don't dont don avoid stop instead rather without nao nunca jamais evite sem")
CLAUSE_ENDS = word_set(". , ; ! ? but because mas porque") | {"\n"}
ORDERING = word_set("over before after than antes depois")
