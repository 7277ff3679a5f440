-- An XMPP server for FIVE's agents and `ecotone five`, on this machine only. Run it with `start`, beside this file,
-- which sets the two variables.

data_path = ENV_PROSODY_FOLDER
certificates = ENV_PROSODY_FOLDER .. "/certificates"
log = { info = "*console" }

-- Anyone who can connect can make an account, so only loopback can.
interfaces = { "127.0.0.1" }
c2s_ports = { tonumber(ENV_PROSODY_PORT) }
allow_registration = true
authentication = "internal_hashed"

-- Not `limits`: at Debian's 10 kB/s, each picture would hold up the next position for seconds.
modules_enabled = { "disco", "ping", "register", "roster", "saslauth", "tls" }
-- With `offline`, a position from one run would reach the next, and put all its answers out of step.
modules_disabled = { "offline", "s2s", "s2s_auth_certs" }

-- Or a position that follows a picture waits for the picture to be acknowledged.
network_settings = { nagle = false }
-- As it is in most containers.
run_as_root = true

VirtualHost "localhost"
