#!/bin/bash
# Dumps the ledger into the working directory, and keeps the newest $KEEP dumps there. With $RESTORE,
# it replaces the ledger with the dump of that name instead. The PG* variables name the database.
set -euo pipefail
shopt -s nullglob

sql() {
    psql --no-psqlrc --quiet --tuples-only --no-align --set=ON_ERROR_STOP=1 "$@"
}

list_dumps() {
    printf '%s\n' "The dumps are:" ledger-*.dump
}

holds_a_study() {
    # Assigned first, so that a failed query ends the script and is not taken for a "no".
    local found
    found=$(sql --command="SELECT to_regclass('studies') IS NOT NULL") || exit
    [[ $found == t ]] || return 1
    found=$(sql --command="SELECT EXISTS (SELECT FROM studies)") || exit
    [[ $found == t ]]
}

back_up() {
    # After the loss of the server's volume, empty dumps would push out those that can restore it.
    if ! holds_a_study; then
        echo "The ledger holds no study, so no dump was made."
        return
    fi
    rm -f ledger-*.partial
    local name dumps
    name=ledger-$(date -u +%Y%m%dT%H%M%SZ)
    pg_dump --format=custom --file="$name.partial"
    mv "$name.partial" "$name.dump"
    sync .
    dumps=(ledger-*.dump)
    if ((${#dumps[@]} > KEEP)); then
        rm "${dumps[@]:0:${#dumps[@]}-KEEP}"
    fi
}

restore() {
    if [[ ! -f $RESTORE ]]; then
        echo "There is no dump named '$RESTORE'."
        list_dumps
        exit 1
    fi
    # Not through a pipe, as psql would commit the readable half of a damaged dump.
    local script
    script=$(mktemp)
    pg_restore --no-owner --file="$script" "$RESTORE"
    # The lock is the operator's: the bytes of "boss-ldg". The whole schema goes, because a later
    # version may have added tables that the dump does not know.
    sql --single-transaction --output=/dev/null --file=- --file="$script" <<'SQL'
DO $$ BEGIN
    IF NOT pg_try_advisory_xact_lock(x'626f73732d6c6467'::bigint) THEN
        RAISE 'The operator is running. Scale it to 0 replicas, and restore again.';
    END IF;
END $$;
SET client_min_messages = warning;
DROP SCHEMA public CASCADE;
CREATE SCHEMA public;
SQL
    echo "Restored $RESTORE."
}

# The server may be restarting, and a network policy takes a moment to admit a new pod.
until pg_isready --quiet || ((SECONDS > 120)); do sleep 2; done

if [[ -v RESTORE ]]; then
    restore
else
    back_up
    list_dumps
fi
