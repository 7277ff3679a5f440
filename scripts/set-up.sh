# shellcheck shell=bash
# Sourced by scripts/test. Installs whatever is missing, or names it and exits.

have() { command -v "$1" >/dev/null; }

find_chromium() { command -v "${CHROMIUM:-chromium}" || command -v chromium-browser || command -v google-chrome; }

if ! have cargo; then
    echo "Rust is missing. Install version 1.95 or later from https://rustup.rs" >&2
    exit 1
fi
if ! cargo clippy --version &>/dev/null || ! cargo fmt --version &>/dev/null; then
    rustup component add clippy rustfmt
fi

missing=()
have cc || missing+=(build-essential)
have npm || missing+=(nodejs npm)
python3 -c 'import ensurepip' 2>/dev/null || missing+=(python3-venv)
have openssl || missing+=(openssl)
have jq || missing+=(jq)
have prosody || missing+=(prosody)
# Some tests make network namespaces. Debian keeps `ip` where only root looks.
if [[ "$(uname)" == Linux ]] && ! PATH=$PATH:/usr/sbin:/sbin have ip; then
    missing+=(iproute2)
fi
# Slurm's daemons run only as root, so for other users its test is skipped.
if [[ -n "${ECOTONE_FULL:-}" ]] && ((EUID == 0)) && have apt-get && ! have sbatch; then
    missing+=(slurmctld slurmd slurm-client)
    dpkg --status munge &>/dev/null || missing+=(munge)
fi
find_chromium >/dev/null || missing+=(chromium)
# Mesa's software adapter runs the real shaders where there is no GPU.
if [[ "$(uname)" == Linux ]] && ! compgen -G '/usr/share/vulkan/icd.d/lvp_icd*.json' >/dev/null; then
    missing+=(mesa-vulkan-drivers libvulkan1)
fi

if ((${#missing[@]})); then
    as_root=(env DEBIAN_FRONTEND=noninteractive)
    if ((EUID != 0)); then as_root=(sudo --non-interactive "${as_root[@]}"); fi
    if ! have apt-get || ! "${as_root[@]}" true 2>/dev/null; then
        echo "Install these packages (the names are Debian's), and run this again: ${missing[*]}" >&2
        exit 1
    fi
    echo "Installing ${missing[*]}"
    "${as_root[@]}" apt-get update -qq
    "${as_root[@]}" apt-get install -y -qq --no-install-recommends "${missing[@]}" >/dev/null
    # These packages may start servers that listen on every interface. The tests start their own, out of reach.
    for server in prosody slurmctld slurmd munge; do
        [[ " ${missing[*]} " == *" $server "* ]] || continue
        if [[ -d /run/systemd/system ]]; then
            "${as_root[@]}" systemctl --quiet disable --now "$server"
        else
            "${as_root[@]}" /usr/sbin/update-rc.d "$server" disable
            # Slurm's own do not start without a configuration.
            stop=("${as_root[@]}" /sbin/start-stop-daemon --stop --quiet --oknodo --user "$server")
            case $server in
            prosody) "${stop[@]}" --pidfile /run/prosody/prosody.pid ;;
            munge) "${stop[@]}" --pidfile /run/munge/munged.pid ;;
            esac
        fi
    done
fi

if (($(node -p 'parseInt(process.versions.node)') < 20)); then
    echo "Node $(node --version) is too old. Install version 20 or later from https://nodejs.org" >&2
    exit 1
fi
CHROMIUM=$(find_chromium)
export CHROMIUM
