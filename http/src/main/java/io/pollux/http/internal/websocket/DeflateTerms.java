package io.pollux.http.internal.websocket;

import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the two ends have agreed of permessage-deflate: RFC 7692, section 7.1.
 *
 * @param serverKeeps whether the server's messages may refer to its earlier ones
 * @param clientKeeps the same for the client
 */
public record DeflateTerms(boolean serverKeeps, boolean clientKeeps) {
  private static final String NAME = "permessage-deflate";
  private static final String SERVER_FORGETS = "server_no_context_takeover";
  private static final String CLIENT_FORGETS = "client_no_context_takeover";
  private static final String SERVER_BITS = "server_max_window_bits";
  private static final String CLIENT_BITS = "client_max_window_bits";
  private static final String ANY_BITS = "[89]|1[0-5]";

  /** The JDK's deflater has no other window, so a peer cannot be promised a smaller one. */
  private static final String OWN_BITS = "15";

  /** Returns the answer to the first offer that a server can keep, or null. */
  public static @Nullable String answer(List<String> offers, boolean keepsContext) {
    for (String offer : offers) {
      Map<String, String> asked = parameters(offer, OWN_BITS, "|" + ANY_BITS);
      if (asked != null) {
        DeflateTerms terms = of(asked);
        return new DeflateTerms(
                keepsContext && terms.serverKeeps, keepsContext && terms.clientKeeps)
            + (asked.containsKey(SERVER_BITS) ? "; " + SERVER_BITS + "=" + OWN_BITS : "");
      }
    }
    return null;
  }

  /**
   * Returns what an answer says, or null if it is not one that a client here can have asked for.
   */
  public static @Nullable DeflateTerms parse(String answer) {
    Map<String, String> agreed = parameters(answer, ANY_BITS, OWN_BITS);
    return agreed == null ? null : of(agreed);
  }

  private static DeflateTerms of(Map<String, String> parameters) {
    return new DeflateTerms(
        !parameters.containsKey(SERVER_FORGETS), !parameters.containsKey(CLIENT_FORGETS));
  }

  /** Returns null for another extension, and for a parameter that is unknown, repeated or wrong. */
  private static @Nullable Map<String, String> parameters(
      String extension, String serverBits, String clientBits) {
    Map<String, String> allowed =
        Map.of(
            SERVER_FORGETS,
            "",
            CLIENT_FORGETS,
            "",
            SERVER_BITS,
            serverBits,
            CLIENT_BITS,
            clientBits);
    String[] parts = extension.split(";", -1);
    Map<String, String> found = new HashMap<>();
    for (int i = 1; i < parts.length; i++) {
      String[] pair = parts[i].split("=", 2);
      String name = pair[0].trim().toLowerCase(Locale.ROOT);
      String value = pair.length == 1 ? "" : pair[1].trim().replace("\"", "");
      String values = allowed.get(name);
      if (values == null || !value.matches(values) || found.put(name, value) != null) {
        return null;
      }
    }
    return parts[0].trim().equalsIgnoreCase(NAME) ? found : null;
  }

  /** Returns them as an offer or an answer. */
  @Override
  public String toString() {
    return NAME
        + (serverKeeps ? "" : "; " + SERVER_FORGETS)
        + (clientKeeps ? "" : "; " + CLIENT_FORGETS);
  }
}
