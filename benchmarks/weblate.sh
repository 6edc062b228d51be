#!/usr/bin/env bash
# Connect a real Weblate, on loopback, to a server that has only Polish. weblate_steps.py has what is checked.
#
#     benchmarks/weblate.sh RESULTS RELEASES/pl FOLDER
#
# RESULTS was trained on RELEASES/pl/old. Weblate is installed into FOLDER/env once; the rest is made anew.
# It needs Python 3.11, phraseloom on the PATH, and these of Debian's packages: postgresql redis-server gettext git
# pkg-config libcairo2-dev libpango1.0-dev libgirepository1.0-dev gir1.2-rsvg-2.0 libacl1-dev liblz4-dev
# libzstd-dev libxxhash-dev libssl-dev
set -euo pipefail
[ $# = 3 ] || { sed -n '2,9s/^# \?//p' "$0"; exit 2; }
here=$(realpath "$(dirname "$0")") results=$(realpath "$1") release=$(realpath "$2")
mkdir -p "$3" && cd "$3"

if [ ! -x env/bin/weblate ]; then
    python3 -m venv env
    env/bin/pip install --quiet 'weblate[postgres]==5.14.3' 'pygobject<3.52' django-otp==1.6.1
fi
bin=$PWD/env/bin
work=$(mktemp -d "$PWD/run.XXXX") && chmod 755 "$work" && cd "$work"
read -r database_port redis_port port < <(python3 -c "
import socket
print(*[one.getsockname()[1] for one in [socket.create_server(('127.0.0.1', 0)) for _ in range(3)]])")

# PostgreSQL refuses to run as root.
mkdir database
owner=()
if [ "$(id -u)" = 0 ]; then chown postgres database; owner=(runuser -u postgres --); fi
postgres=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -1)
trap 'kill -KILL $(jobs -p) || true; wait 2>/dev/null; "${owner[@]}" "$postgres/pg_ctl" -s -D database stop -m immediate' EXIT
"${owner[@]}" "$postgres/initdb" -D database -U weblate -E UTF8 --auth trust > database.log
"${owner[@]}" "$postgres/pg_ctl" -s -D database -l database/log -w start \
    -o "-c listen_addresses=127.0.0.1 -c port=$database_port -c unix_socket_directories= -c fsync=off"
redis-server --bind 127.0.0.1 --port "$redis_port" --save '' > redis.log &

cat > local_settings.py <<EOF
from weblate.settings_example import *

DEBUG, SECRET_KEY, SITE_DOMAIN, SITE_URL = False, "only for this run", "localhost", "http://localhost"
OTP_WEBAUTHN_RP_ID, OTP_WEBAUTHN_ALLOWED_ORIGINS = "localhost", [SITE_URL]
DATA_DIR, CACHE_DIR = "$work/data", "$work/data/cache"
MEDIA_ROOT, STATIC_ROOT = f"{DATA_DIR}/media", f"{CACHE_DIR}/static"
DATABASES["default"] |= {"NAME": "postgres", "PORT": "$database_port"}
CACHES["default"]["LOCATION"] = "redis://127.0.0.1:$redis_port/1"
CACHES["avatar"]["LOCATION"] = f"{CACHE_DIR}/avatar"
CELERY_BROKER_URL = CELERY_RESULT_BACKEND = "redis://127.0.0.1:$redis_port"
COMPRESS_ENABLED = False
LOGGING = {"version": 1, "disable_existing_loggers": False}
# These would call out.
ENABLE_AVATARS = SUPPORT_STATUS_CHECK = False
EMAIL_BACKEND = "django.core.mail.backends.dummy.EmailBackend"
EOF

export PHRASELOOM_API_KEY PHRASELOOM_WEBLATE_SECRET
PHRASELOOM_API_KEY=$(openssl rand -hex 16) PHRASELOOM_WEBLATE_SECRET=$(openssl rand -base64 32)
cp -r "$results" results && rm -f results/corrections.jsonl
phraseloom serve results --port "$port" 2> server.log &

export PYTHONPATH=$work DJANGO_SETTINGS_MODULE=local_settings
"$bin/weblate" migrate > migrate.log 2>&1
"$bin/celery" --app weblate.utils worker --pool solo --queues celery,notify > celery.log 2>&1 &
"$bin/python" "$here/weblate_steps.py" "http://127.0.0.1:$port" results/corrections.jsonl "$release"
