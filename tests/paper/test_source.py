"""The expected expansions are written by hand, from the TeXbook and the packages' manuals."""

import gzip
import io
import tarfile
import zipfile

import pytest

from boundcalc._paper.source import folder, read_manuscript
from boundcalc.errors import FileError, LimitError


def document(preamble, body):
    return f"\\documentclass{{article}}\n{preamble}\n\\begin{{document}}\n{body}\n\\end{{document}}"


def squeezed(manuscript):
    return "".join(t.text for tokens in manuscript.documents for t in tokens).replace(" ", "")


@pytest.fixture
def paper(tmp_path, monkeypatch):
    (tmp_path / "paper").mkdir()
    monkeypatch.chdir(tmp_path / "paper")

    def write(preamble, body, files=None):
        for name, text in {"main.tex": document(preamble, body), **(files or {})}.items():
            path = tmp_path / "paper" / name
            path.parent.mkdir(exist_ok=True, parents=True)
            path.write_bytes(text.encode() if isinstance(text, str) else text)
        return read_manuscript("main.tex")

    return write


ALPHABET = (
    r"\def\each#1{\ifx\each#1\else\one{#1}\expandafter\each\fi}"
    r"\def\one#1{\expandafter\def\csname c#1\endcsname{\ensuremath{\mathcal{#1}}}}\each ABC\each"
)
SWAPPED = (
    r"\DeclarePairedDelimiter\abs{\lvert}{\rvert}\makeatletter\let\old\abs"
    r"\def\abs{\@ifstar{\old}{\old*}}\makeatother"
)
EXPANSIONS = [
    (r"\newcommand{\f}[2][n]{#2_{#1}}", r"\f{x} \f[m]y", "x_{n}y_{m}"),
    (r"\newcommand*\f[1]{(#1)}\providecommand\f{no}", r"\f xy", "(x)y"),
    (r"\def\p(#1,#2){#2-#1}", r"\p(a,{b,c})", "b,c-a"),
    (r"\def\[#1\]{\begin{align}#1\end{align}}", r"\[a\]", r"\begin{align}a\end{align}"),
    (r"\def\a{1}\let\b=\a\def\a{2}", r"\a\b", "21"),
    (r"\def\a{1}\edef\b{\a\noexpand\a}\def\a{2}", r"\b", "12"),
    (r"\def\a{1}", r"{\def\a{2}\a}\a{\gdef\a{3}}\a", "{2}1{}3"),
    (r"\def\mk#1{\def#1##1{[##1]}}\mk\f", r"\f x", "[x]"),
    (r"\renewcommand{\l}{\left}\renewcommand\frac{no}", r"\l(\frac12", r"\left(\frac12"),
    (r"\def\s{a+b}", r"\frac\s2 \frac{1}\s \sqrt\s", r"\frac{a+b}2\frac{1}{a+b}\sqrt{a+b}"),
    (r"\DeclareMathOperator*{\E}{\mathbb{E}}", r"\E", r"\operatorname{\mathbb{E}}"),
    (SWAPPED, r"\abs{x}\abs*[\big]y", r"\left\lvertx\right\rvert\left\lverty\right\rvert"),
    (r"\DeclarePairedDelimiterX\ip[2]{(}{)}{#1\delimsize|#2}", r"\ip*ab", r"\left(a|b\right)"),
    (r"\DeclarePairedDelimiterXPP\P[1]{P}[]{_0}{#1}", r"\P{A}", r"P\left[A\right]_0"),
    (
        r"\NewDocumentCommand\E{s o m}{E\IfValueT{#2}{_#2}\IfBooleanTF{#1}{#3}{[#3]}}",
        r"\E{x}\E*[p]y",
        "E[x]E_py",
    ),
    (r"\NewDocumentCommand\f{e{_} d()}{\IfNoValueF{#1}{#1}#2}", r"\f_a(b(c))", "ab(c)"),
    (r"\newcommand\f[1][]{\ifthenelse{\equal{#1}{}}{0}{#1}}", r"\f\f[2]", "02"),
    (r"\def\f#1{\if\relax\detokenize{#1}\relax0\else#1\fi}", r"\f{}\f{\pi}", r"0\pi"),
    (r"\def\f{\@ifnextchar[{o}{m}}", r"\f x\f[", "mxo["),
    (ALPHABET, r"\cB $\cC\text{\cA}$", r"$\mathcal{B}$$\mathcal{C}\text{$\mathcal{A}$}$"),
    (
        r"\foreach\x in {A,...,C}{\expandafter\xdef\csname b\x\endcsname{\noexpand\bf\x}}",
        r"\bB",
        r"\bfB",
    ),
    ("", r"a\iffalse \ifx b\else c\fi \iff \else d\fi e", "ade"),
    (r"\newif\iflong\longtrue\def\v{0}", r"\iflong a\else b\fi\ifnum\v=1 c\else d\fi", "ad"),
    (r"\newtoggle{t}\toggletrue{t}", r"\iftoggle{t}{a}{b}\ifcase1 c\or d\or e\fi", "ad"),
    (r"\def\f{\ifmmode m\else t\fi}", r"\f$\f$\[\f\]\f", r"t$m$\[m\]t"),
    (r"\def\f{\ifodd\page a\else b\fi}", r"\f", r"\ifodd\pagea"),
    (r"\def\f#1{\g@{#1}}\def\g@{\m@th}\def\h{\def\t@{1}\t@}", r"\f{x}\h", r"\f{x}1"),
    (r"\def\bar#1{\setbox0\hbox{#1}\box0}", r"\bar{x}", r"\bar{x}"),
    ("", "a%b\n\\%\\verb|%$|c\\begin{comment}$\\end{comment}\\url{a%b}d", r"a\%cd"),
    (
        r"\newtheorem{thm}[x]{Main Theorem}",
        r"\begin{thm}a\end{thm}",
        r"\begin{theorem}a\end{theorem}",
    ),
    (
        r"\newenvironment{eq}[1]{\equation#1}{\endequation}",
        r"\begin{eq}{a}b\end{eq}",
        r"\begin{eq}\begin{equation}ab\end{equation}\end{eq}",
    ),
    (
        r"\NewEnviron{br}{(\BODY)}\excludecomment{old}",
        r"$\begin{br}a\end{br}$\begin{old}b\end{old}",
        "$(a)$",
    ),
    (r"\renewenvironment{proof}{x}{y}", r"\begin{proof}a\end{proof}", r"\begin{proof}a\end{proof}"),
    (r"\def\f#1{[#1]}", r"\f{a \f b", r"\f{a[b]"),
    (r"\def\f#1{\ifcat\noexpand#1\relax c\else l\fi}", r"\f x\f\pi", "lc"),
    (r"\def\p#1{(#1)}\WithSuffix\newcommand\p*[1]{[#1]}", r"\p{x}\p*{y}", "(x)[y]"),
    (r"\newcommandx\f[3][1=a,3=c]{#1#2#3}", r"\f{b}\f[x]{y}[z]", "abcxyz"),
    (r"\newcommandtwoopt\f[3][a][b]{#1#2#3}", r"\f{c}\f[x][y]{z}", "abcxyz"),
    (r"\NewDocumentCommand\f{E{_^}{{a}{b}}}{#1#2}", r"\f_p", "pb"),
    (r"\NewDocumentEnvironment{br}{m+b}{#1(#2}{)}", r"$\begin{br}{f}a\end{br}$", "$f(a)$"),
    (r"\def\b{\csname align*\endcsname}", r"\b a\endalign", r"\begin{align}a\end{align}"),
    (r"\AtBeginDocument{\def\a{2}}\def\a{1}", r"\a\unless\iftrue b\else c\fi", "2c"),
    (r"\loop\advance\n1\ifnum\n<9\repeat\ifnosuch\a\def\a{1}", r"\a", "1"),
    ("", r"\[\resizebox{1in}{!}{ $a=b$ }\displaybreak[0]\]", r"\[a=b\]"),
    ("", r"\aligned[t]a\cr[b]\endaligned", r"\begin{aligned}a\\[b]\end{aligned}"),
    ("", r"$$\eqalign{[a,b]}$$", r"$$\begin{aligned}[a,b]\end{aligned}$$"),
    (r"\usepackage{commath}", r"\del[2]{x}", r"\left(x\right)"),
    (r"\usepackage{physics}", r"\qty(a)\qty{b}\order{n}", r"(a)\left\{b\right\}O(n)"),
    ("", r"a\todo[inline]{$1=2$}\sout{b}\replaced{c}{d}\input{plot.pgf}", "ac"),
    (
        "",
        r"\begin{restatable}[T]{lemma}{again}x\end{restatable}\again*",
        r"\begin{lemma}[T]x\end{lemma}" * 2,
    ),
]


@pytest.mark.parametrize(("preamble", "body", "expected"), EXPANSIONS)
def test_macros_expand_as_in_tex(paper, preamble, body, expected):
    assert squeezed(paper(preamble, body)) == expected


def test_a_body_takes_the_line_of_its_use_and_an_argument_keeps_its_own(paper):
    body = "\\al{x\n% boundcalc: assume x > 0\n\n\\le y}\n\\input{part/one}"
    files = {"part/one.tex": "%\nz\\endinput\nw"}
    (tokens,) = paper(r"\newcommand\al[1]{\[#1\]}", body, files).documents
    assert [tuple(token) for token in tokens if token.text.strip()] == [
        (r"\[", "main.tex", 4),
        ("x", "main.tex", 4),
        ("% boundcalc: assume x > 0", "main.tex", 5),
        (r"\par", "main.tex", 6),
        (r"\le", "main.tex", 7),
        ("y", "main.tex", 7),
        (r"\]", "main.tex", 4),
        ("z", "part/one.tex", 2),
    ]


def test_files_packages_and_their_options(paper):
    files = {
        "mine.sty": r"\def\a{0}\DeclareOption{x}{\def\a{1}}\DeclareOption{y}{\def\a{2}}text",
        "b.tex": "caf\xe9\x9d".encode("latin-1"),
        "sub/c.tex": r"\input{d}",
        "sub/d.tex": "d",
        "E.tex": document("no", "e"),
    }
    body = r"\a\input b \import{sub/}{c}\subfile{e}\include{gone}\input{main}!"
    manuscript = paper(r"\usepackage[x]{amsmath,mine}", body, files)
    assert squeezed(manuscript) == "1caf\xe9\x9dde!"
    assert manuscript.notes == [
        "main.tex:4: gone is missing, and was left out.",
        "main.tex:4: main.tex includes itself, and is read only once.",
    ]


def test_nothing_outside_the_folder_is_read(paper, tmp_path):
    (tmp_path / "other.tex").write_text("private")
    (tmp_path / "paper" / "link.tex").symlink_to(tmp_path / "other.tex")
    manuscript = paper("", rf"\input{{../other}}\input{{link}}\input{{{tmp_path}/other.tex}}")
    assert squeezed(manuscript) == ""
    assert ["outside the paper's folder" in note for note in manuscript.notes] == [True] * 3


@pytest.mark.parametrize("macro", [r"\def\a#1{\a{#1}}", r"\def\a#1{\a{#1#1}}", r"\def\a{x\a\a}"])
def test_a_runaway_macro_is_refused(paper, macro):
    with pytest.raises(LimitError, match=r"main.tex:4: \\a expands past the limit of 500,000"):
        paper(macro, r"\a x")


def test_a_loop_that_only_tex_can_end_costs_itself_alone(paper):
    manuscript = paper(r"\def\a{\ifdim\wd0>1pt x\expandafter\a\fi}", r"b\a c")
    assert squeezed(manuscript) == r"b\ac"
    assert "left as it stands" in manuscript.notes[0]


def packed(path, files):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, text in files.items():
                archive.writestr(name, text)
        return path
    with tarfile.open(path, "w:gz") as archive:
        for name, text in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(text)
            archive.addfile(member, io.BytesIO(text.encode()))
    return path


@pytest.mark.parametrize("name", ["a.zip", "a.tar.gz", "2401.01234v2"])
def test_archives_are_read_in_place(tmp_path, monkeypatch, name):
    files = {
        "./p/z.tex": document("", r"\input{s/one}\input{../../up}"),
        "p/s/one.tex": "one",
        "p/figure.tex": r"\documentclass{standalone}\begin{document}no\end{document}",
        "../up.tex": "up",
    }
    manuscript = read_manuscript(packed(tmp_path / name, files))
    assert squeezed(manuscript) == "one"
    assert {token.file for token in manuscript.documents[0]} == {"p/z.tex", "p/s/one.tex"}
    assert [path.name for path in tmp_path.iterdir()] == [name]
    monkeypatch.setattr(folder, "MAX_ARCHIVE_BYTES", 50)
    with pytest.raises(LimitError, match="past the limit"):
        read_manuscript(tmp_path / name)


def test_one_compressed_file_and_a_chapter_alone(tmp_path):
    (tmp_path / "a.gz").write_bytes(gzip.compress(rb"\def\a{b}\a"))
    assert squeezed(read_manuscript(tmp_path / "a.gz")) == "b"


@pytest.mark.parametrize(
    ("content", "cause"), [(b"PK\x03\x04cut", "cannot read"), (b"%PDF-1.5", "is a PDF")]
)
def test_what_is_no_source_is_named(tmp_path, content, cause):
    (tmp_path / "a").write_bytes(content)
    with pytest.raises(FileError, match=cause):
        read_manuscript(tmp_path / "a")
    with pytest.raises(FileError, match=r"holds no \.tex file"):
        read_manuscript(tmp_path)


@pytest.mark.parametrize(
    "package",
    [r"\AtBeginDocument{\@gobbletwo}", r"\ExplSyntaxOn", r"\let\def\relax", r"\ifnosuch", "{"],
)
def test_what_a_package_leaves_unfinished_does_not_reach_the_paper(paper, package):
    assert squeezed(paper(r"\usepackage{odd}\def\a{1}", r"\a", {"odd.sty": package})) == "1"
