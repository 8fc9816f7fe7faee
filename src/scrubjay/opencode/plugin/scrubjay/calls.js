// A tool call, the same for both versions of OpenCode.

/** @type {Record<string, string>} */
const RENAMED = { bash: "shell", task: "subagent", apply_patch: "patch" }
const EDITING = ["edit", "write", "patch"]
const PATCHED_FILE = /^\*\*\* (?:(?:Add|Update) File|Move to): (.+)$/gm

/** OpenCode 2's name for a tool. */
export function canonical(/** @type {string} */ name) {
  return Object.hasOwn(RENAMED, name.toLowerCase()) ? RENAMED[name.toLowerCase()] : name.toLowerCase()
}

export class Call {
  /**
   * @param {string} name
   * @param {any} given
   */
  constructor(name, given) {
    this.name = name
    this.tool = canonical(name)
    /** @type {Record<string, unknown>} */
    this.given = given ?? {}
  }

  get edits() {
    return EDITING.includes(this.tool)
  }

  get command() {
    return this.tool === "shell" && typeof this.given.command === "string" ? this.given.command : undefined
  }

  /** Those that it reads or changes. */
  get files() {
    if (!this.edits && this.tool !== "read") return []
    const { filePath, path, patchText } = this.given
    const patched = [...String(patchText ?? "").matchAll(PATCHED_FILE)].map(([, file]) => file.trim())
    return [...new Set([filePath, path, ...patched].filter((file) => typeof file === "string"))]
  }
}
