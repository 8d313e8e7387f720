package io.pollux.core.internal.tls;

import io.pollux.linux.openssl.SslTicket;
import java.util.LinkedHashMap;
import org.jspecify.annotations.Nullable;

/** The sessions that OpenSSL's clients can resume, by host and port. Safe for any thread. */
final class TicketCache {
  private static final int TICKETS_MAX = 1024;

  /** The one that was renewed last comes last. */
  private final LinkedHashMap<String, Resumption> tickets = new LinkedHashMap<>();

  record Resumption(SslTicket ticket, OpenSslSession session) {}

  synchronized @Nullable Resumption find(String server) {
    Resumption found = tickets.get(server);
    return found != null && found.session.isValid() ? found : null;
  }

  synchronized void keep(String server, Resumption resumption) {
    tickets.putLast(server, resumption);
    if (tickets.size() > TICKETS_MAX) {
      tickets.pollFirstEntry();
    }
  }
}
