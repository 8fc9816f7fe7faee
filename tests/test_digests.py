import pytest
from hypothesis import given
from hypothesis import strategies as st

from scrubjay.capture.subjects import concepts_in, paths_in, symbols_in
from scrubjay.repository.digests import Content

# In each, INSIDE is part of the definition of `charge`, and OUTSIDE is not.
SOURCES = {
    "python": "x = charge(OUTSIDE)\n@retry\nasync def charge(\n    a,\n):\n\n    return INSIDE\ndef b(): OUTSIDE",
    "decorator": "OUTSIDE\n@retry(INSIDE)\ndef charge():\n    pass\n",
    "python text": 'def charge():\n    run("""\nselect INSIDE\n""")\nOUTSIDE',
    "method": "class A:\n    def charge(self):\n        INSIDE\n    def b(self):\n        self.charge(OUTSIDE)",
    "typescript": "export async function charge(a: A) {\n  INSIDE\n}\nexport const b = OUTSIDE",
    "arrow": "export const charge = async (a) => {\n  INSIDE\n}\ncharge(OUTSIDE)",
    "js method": "class A {\n  b() {\n    charge(OUTSIDE)\n  }\n  async charge(a) {\n    INSIDE\n  }\n}",
    "go": "func (s *Shop) charge(a int) error {\n\tINSIDE\n}\n\nfunc b() { OUTSIDE }",
    "rust": "impl A {\n    pub(crate) fn charge(&self) -> u8 {\n        INSIDE\n    }\n    fn b() { OUTSIDE }\n}",
    "java": "class A {\n  public List<A> charge(int a) throws B {\n    INSIDE;\n  }\n  int b = charge(OUTSIDE);\n}",
    "c": "static int *charge(int a)\n{\n    INSIDE;\n}\nint b() {\n    return charge(OUTSIDE);\n}",
    "ruby": "def self.charge\n  INSIDE\nend\ndef b\n  OUTSIDE\nend",
    "sql": "CREATE TABLE charge (\n  INSIDE int\n);\nselect OUTSIDE from charge;",
    "yaml": "\ufeffcharge:\n  limit: INSIDE\nother: OUTSIDE",
}


@pytest.mark.parametrize("language", SOURCES)
def test_a_symbols_digest_covers_its_definition_and_no_more(language):
    def digest(word=""):
        return Content(SOURCES[language].replace(word or "\0", "other").encode()).digest_of("charge")

    assert digest() and digest() == digest("OUTSIDE") != digest("INSIDE")


@pytest.mark.parametrize("source", ["x = charge(1)", "def b():\n    charge = 1", "if (charge(a)) {\n}", "recharge = 1"])
def test_a_use_is_no_definition(source):
    assert Content(source.encode()).digest_of("charge") is None


def test_what_a_note_names():
    text = (
        "In ./src/pay.py and `Makefile`, `Shop.charge()` calls retry_later, so Stripe bills twice (see https://a.b/c)."
    )
    assert paths_in(text) == ["src/pay.py", "Makefile", "Shop.charge"]
    assert {"charge", "retry_later"} <= set(symbols_in(text)) and "pay" not in symbols_in(text)
    assert concepts_in(text) == ("Makefile", "Stripe", "retry_later")


@given(st.text(st.sampled_from(list("ab_A ./`(){}=:\n\t\"'@é")), max_size=200))
def test_any_text_can_be_read(text):
    assert all(each in text for each in (*paths_in(text), *concepts_in(text)))
    assert Content(text.encode()).digest_of("ab") == Content(f"{text}\n".encode()).digest_of("ab")
