// What a command line runs, as far as can be told without running it.

/**
 * @typedef {{ words: string[], outputs: string[] }} Step `outputs` are the files it is redirected to.
 * @typedef {Step | "(" | ")"} Part The brackets stand around a subshell.
 * @typedef {{ name: string, args: string[] }} Program
 */

const PLAIN = /[^\s"'`\\$;&|()<>]+/y
const QUOTED = /[^"`\\$]+/y
const ESCAPED_STRING = /\$'(?:[^'\\]|\\.){0,2000}'/sy
const REDIRECTION = /<<<|<<-?|&>>?|>[>|&]?|<[&>]?/y
const KEYWORD = /^(?:if|then|elif|else|while|until|do|[!{]|[A-Za-z_]\w*=.*)$/s
const SHELL = /^(?:(?:ba|z|da|k|fi)?sh|pwsh|powershell|cmd)$/
const MAX_NESTING = 4
const MAX_WRAPPERS = 8

/** Programs that run another, each with those of its options that take a value. */
const WRAPPERS = new Map(
  Object.entries({
    sudo: "-u -g -h -p -C -D --user --group",
    doas: "-u",
    env: "-u -C --unset --chdir",
    time: "-f -o",
    timeout: "-s -k --signal --kill-after",
    xargs: "-I -n -P -L -d -a -s -E",
    nice: "-n",
    watch: "-n",
    npx: "-p --package",
    bunx: "-p --package",
    nohup: "",
    exec: "",
    command: "",
    corepack: "",
  }).map(([name, options]) => [name, options.split(" ").filter(Boolean)]),
)

/**
 * The steps of a command line in the order they run, with those of `bash -c` and `eval`.
 * @param {string} line
 * @param {boolean} windows
 * @returns {Part[]}
 */
export function partsOf(line, windows, depth = 0) {
  return new Reader(line, windows).read().flatMap((part) => {
    const script = typeof part === "object" && depth < MAX_NESTING && scriptOf(programsOf(part).at(-1))
    return script ? [part, "(", ...partsOf(script, windows, depth + 1), ")"] : [part]
  })
}

/** The program of a step, and then any that it is only there to run: `sudo`, `python`, `pip`. */
export function programsOf(/** @type {Step} */ { words }) {
  /** @type {Program[]} */
  const programs = []
  while (programs.length < MAX_WRAPPERS) {
    const at = words.findIndex((word) => !KEYWORD.test(word))
    if (at < 0) break
    const program = { name: nameOf(words[at]), args: words.slice(at + 1) }
    programs.push(program)
    words = wrapped(program)
  }
  return programs
}

export function nameOf(/** @type {string} */ path) {
  const name = path.slice(Math.max(path.lastIndexOf("/"), path.lastIndexOf("\\")) + 1)
  return name.toLowerCase().replace(/\.(?:exe|cmd|bat|ps1)$/, "")
}

function wrapped(/** @type {Program} */ { name, args }) {
  const valued = WRAPPERS.get(name)
  if (name === "command" && /^-[vV]/.test(args[0] ?? "")) return []
  if (valued) return afterOptions(args, valued).slice(name === "timeout" ? 1 : 0)
  if (/^(?:python[\d.]*|py)$/.test(name)) return args.includes("-c") ? [] : afterOptions(args, ["-W", "-X"])
  if (name === "find" && args.includes("-exec")) return args.slice(args.indexOf("-exec") + 1)
  return SHELL.test(name) && !args.includes("-n") && !scriptOf({ name, args }) ? afterOptions(args, ["-o"]) : []
}

/**
 * @param {string[]} args
 * @param {string[]} valued
 */
export function afterOptions(args, valued) {
  let at = 0
  while (args[at]?.startsWith("-")) at += valued.includes(args[at]) ? 2 : 1
  return args.slice(at)
}

function scriptOf(/** @type {Program | undefined} */ program) {
  if (program?.name === "eval") return program.args.join(" ")
  if (!program || !SHELL.test(program.name)) return
  const at = program.args.findIndex((arg) => /^(?:-[a-z]{0,3}c|-command|\/\/?c)$/i.test(arg))
  if (at < 0 || program.args[0].endsWith(".sh")) return
  return /^(?:cmd|p)/.test(program.name) ? program.args.slice(at + 1).join(" ") : program.args[at + 1]
}

/** The step being read, in the line itself or in one of its subshells. */
class Level {
  /** @type {Step} */
  step = { words: [], outputs: [] }
  /** @type {string | undefined} */
  word
  redirection = ""
  quoted = false
  /** In a pattern of `case`, which looks like a command. */
  pattern = false

  constructor(closer = "") {
    this.closer = closer
  }
}

class Reader {
  #at = 0
  #level = new Level()
  /** @type {Level[]} */
  #outer = []
  /** @type {string[]} The last lines of the here-documents that start after this line. */
  #documents = []
  /** @type {Part[]} */
  #parts = []

  /**
   * @param {string} line
   * @param {boolean} windows
   */
  constructor(line, windows) {
    this.line = line
    this.windows = windows
  }

  read() {
    while (this.#at < this.line.length) this.#next()
    this.#endStep()
    return this.#parts
  }

  #next() {
    const level = this.#level
    if (!level.quoted && level.word === undefined && this.#skip("#")) return void this.#upTo("\n")
    const plain = this.#match(level.quoted ? QUOTED : PLAIN)
    if (plain) this.#add(plain)
    else if (this.#skip("\\")) this.#escape()
    else if (this.#skip("$((")) this.#add(`$${this.#through("))")}`)
    else if (this.#skip("${")) this.#add(`$${this.#through("}")}`)
    else if (this.#skip("$(")) this.#open(")", "$")
    else if (this.#skip("`")) level.closer === "`" ? this.#close() : this.#open("`", "$")
    else if (!level.quoted && this.#match(ESCAPED_STRING)) this.#add("$")
    else if (this.#skip("$")) this.#add("$")
    else if (this.#skip('"')) this.#quote()
    else if (this.#skip("'")) this.#add(this.#through("'"))
    else this.#operator()
  }

  #operator() {
    if (this.#skip("<(") || this.#skip(">(")) return this.#open(")", "$")
    if (this.#skip("((")) return void this.#through("))")
    const redirection = this.#match(REDIRECTION)
    if (redirection) return this.#redirect(redirection)
    const mark = this.line[this.#at++]
    if (mark === "(") return this.#openingBracket()
    if (mark === ")") return this.#closingBracket()
    if (!";&|\n".includes(mark)) return this.#endWord()
    this.#endStep()
    if (mark === ";" && this.#skip(";")) this.#level.pattern = true
    if (mark === "\n") this.#skipDocuments()
  }

  #quote() {
    this.#add("")
    this.#level.quoted = !this.#level.quoted
  }

  #escape() {
    if (this.#skip("\n") || this.#skip("\r\n")) return
    const next = this.line[this.#at] ?? ""
    const escapes = this.#level.quoted ? /["`$\\]/ : this.windows ? /[ "';()]/ : /./
    this.#add(escapes.test(next) ? this.line[this.#at++] : "\\")
  }

  #redirect(/** @type {string} */ redirection) {
    if (/^\d$/.test(this.#level.word ?? "")) this.#level.word = undefined
    this.#endWord()
    this.#level.redirection = redirection
  }

  #openingBracket() {
    const { word, step } = this.#level
    if (word === undefined && !step.words.slice(0, 2).includes("[[")) return this.#open(")")
    // An array, a regular expression, or the name of a function.
    this.#level.word = undefined
    this.#through(")")
  }

  #closingBracket() {
    this.#endStep()
    if (this.#level.pattern) this.#level.pattern = false
    else this.#close()
  }

  /**
   * @param {string} closer
   * @param {string} [result] What stands for the subshell's output in the word around it.
   */
  #open(closer, result) {
    if (result) this.#add(result)
    this.#outer.push(this.#level)
    this.#level = new Level(closer)
    this.#parts.push("(")
  }

  #close() {
    this.#endStep()
    this.#level = this.#outer.pop() ?? this.#level
    this.#parts.push(")")
  }

  #add(/** @type {string} */ text) {
    this.#level.word = (this.#level.word ?? "") + text
  }

  #endWord() {
    const level = this.#level
    const { word, redirection, step } = level
    if (word === undefined) return
    if (!redirection) step.words.push(word)
    else if (/^<<-?$/.test(redirection)) this.#documents.push(word)
    else if (/>\|?$/.test(redirection)) step.outputs.push(word)
    if (word === "in" && step.words.at(-3) === "case") level.pattern = true
    if (word === "esac") level.pattern = false
    level.word = undefined
    level.redirection = ""
  }

  #endStep() {
    this.#endWord()
    const { step, pattern } = this.#level
    if (!pattern && step.words.length + step.outputs.length) this.#parts.push(step)
    this.#level.step = { words: [], outputs: [] }
  }

  #skipDocuments() {
    for (const last of this.#documents.splice(0)) {
      while (this.#at < this.line.length && this.#through("\n").trim() !== last) continue
    }
  }

  #skip(/** @type {string} */ text) {
    const found = this.line.startsWith(text, this.#at)
    if (found) this.#at += text.length
    return found
  }

  #match(/** @type {RegExp} */ pattern) {
    pattern.lastIndex = this.#at
    const found = pattern.exec(this.line)?.[0] ?? ""
    this.#at += found.length
    return found
  }

  #upTo(/** @type {string} */ end) {
    const start = this.#at
    const found = this.line.indexOf(end, start)
    this.#at = found < 0 ? this.line.length : found
    return this.line.slice(start, this.#at)
  }

  #through(/** @type {string} */ end) {
    const text = this.#upTo(end)
    this.#skip(end)
    return text
  }
}
