"""What each setting is for, in Markdown. `scrubjay config KEY` and the page of settings both show this."""

MEANINGS = {
    "autosaveEnabled": "Record sessions",
    "keywordSaveEnabled": (
        "Make a rule of a request to remember, and propose preferences and guards. When "
        "false, nothing is noticed in what is imported"
    ),
    "toolCapture": ('`"metadata"` keeps commands, files and exit codes but no output; `"off"` keeps no tool runs'),
    "aiSkipTools": (
        "Tools that are not recorded, in any case. `*` stands for any text, and `edit` covers `apply_patch`"
    ),
    "secretDetectionEnabled": "The built-in secret rules. Private blocks and your patterns apply even without",
    "secretPatterns": "Each has a `name` and an RE2 `pattern`. The whole match is blanked",
    "retrievalEnabled": "The briefing and recall. Search works without",
    "injectionMode": (
        'With `"manual"`, no memory is added in OpenCode until the model asks for it. '
        '`"auto-readonly"` is the same as `"auto"`'
    ),
    "saveMode": (
        'With `"review-queue"`, all that a model saves waits for [review](truth.md#review). '
        "The briefing and recall give only what you saved, imported as Markdown, asked to be "
        "remembered, or approved. Sessions are still recorded, and search finds them"
    ),
    "contextTokenBudget": "The most tokens in a briefing, at four bytes each",
    "maxContextChars": "The most characters in one recall",
    "maxInjectedItems": "The most passages in one recall",
    "recencyWindowDays": "Records newer than this rank a little higher. 0 turns that off",
    "toolProfile": "Which [tools](opencode.md#tools) the model has",
    "sandboxEnabled": "Allow the [sandbox](more.md#sandbox)",
    "verdictTag": "Ask the model whether memory helped, for the [badge](opencode.md#the-badge)",
    "tddEnabled": "[Warn](opencode.md#warnings-and-tool-rules) when an edited source file has no test",
    "testFilePatterns": "Globs for the end of a test's path",
    "fileLengthWarn": "Warn when an edited source file has more lines. 0 turns that off",
    "fileLengthCritical": "And once more at this many",
    "toolRedirectRules": "[Deny or redirect](opencode.md#warnings-and-tool-rules) tool calls",
    "aiProvider": (
        'A [language model](providers.md): `"opencode"`, `"gemini"`, `"anthropic"`, '
        '`"openrouter"`, `"openai"` or `"ollama"`'
    ),
    "aiModel": "By default, a cheap one of that provider's",
    "aiBaseUrl": "By default, the provider's own address",
    "aiCompressionTimeoutMs": (
        "For one call. Unless you set it, a model on this machine and OpenCode's own get two minutes"
    ),
    "aiCompressionMaxRetries": "Further tries of a job after a bad reply",
    "aiDailyTokenLimit": "Tokens in and out. With 0, no call is made",
    "serverUrl": "The address of a [hub](team.md)",
    "authHeaderEnv": "A variable with its token, which comes before `SCRUBJAY_SERVER_TOKEN`",
    "serverAllowHttp": "Send that token over plain HTTP beyond loopback",
    "semanticSearchEnabled": "Search by meaning as well as by keyword",
    "embeddingModel": "A Hugging Face name or a folder, for [another model](#another-embedding-model)",
    "embeddingUrl": "[A server](#an-embedding-endpoint) that embeds, in place of a local model",
    "retentionDays": (
        "Prompts, replies and runs expire this many days after they were stored. 0 keeps "
        "them. Its variable can only lengthen the time"
    ),
    "workerPort": "If it is taken, or 0, any free port is used",
    "workerBind": "The address to listen on. The worker speaks plain HTTP",
}
