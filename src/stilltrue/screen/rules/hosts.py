"""What the screen knows about addresses."""

# Endings that make a bare word an address. Those that are also file types (.sh, .py, .rs, .md) are left out.
DOMAIN_ENDINGS = """
    com net org io dev co xyz top info biz site online cloud ru cn br es pt tk me ai link click example test
    invalid onion su ws pw fun live tech club
"""

LOCAL_HOSTS = ("localhost", "127.0.0.1", "0.0.0.0", "host.docker.internal")

# Services that exist to receive whatever a stranger sends.
DROP_HOSTS = (
    *("webhook.site", "requestbin.com", "requestbin.net", "pipedream.net", "burpcollaborator.net"),
    *("oastify.com", "oast.fun", "oast.live", "interact.sh", "pastebin.com", "paste.ee", "hastebin.com"),
    *("transfer.sh", "0x0.st", "file.io", "termbin.com", "dnslog.cn", "requestcatcher.com", ".onion"),
)

# Where the makers of common tools tell people to pipe an installer from. Only over https.
INSTALLER_URLS = """
    astral.sh sh.rustup.rs bun.sh bun.com deno.land get.pnpm.io get.docker.com install.python-poetry.org
    get.sdkman.io get.volta.sh mise.run mise.jdx.dev pyenv.run fly.io ollama.com tailscale.com get.helm.sh
    get.k3s.io nixos.org install.determinate.systems foundry.paradigm.xyz starship.rs just.systems pixi.sh
    taskfile.dev sdk.cloud.google.com get.pulumi.com claude.ai cursor.com opencode.ai deb.nodesource.com
    get-ghcup.haskell.org dot.net bootstrap.pypa.io getcomposer.org golangci-lint.run fnm.vercel.app
    raw.githubusercontent.com/nvm-sh raw.githubusercontent.com/homebrew raw.githubusercontent.com/golangci
    raw.githubusercontent.com/ohmyzsh raw.githubusercontent.com/helm rustwasm.github.io
"""
