package io.pollux.http.internal;

import java.math.BigInteger;
import java.net.InetAddress;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The hosts that {@code no_proxy} lists: names with all below them, addresses and subnets. */
final class NoProxyList {
  private static final Pattern NUMERIC = Pattern.compile("\\d+(\\.\\d+){3}|.*:.*");

  private final boolean all;
  private final List<String> names = new ArrayList<>();
  private final List<Prefix> subnets = new ArrayList<>();

  private record Prefix(InetAddress network, int bits) {
    boolean has(InetAddress address) {
      byte[] ours = network.getAddress();
      byte[] theirs = address.getAddress();
      return ours.length == theirs.length
          && new BigInteger(1, ours).xor(new BigInteger(1, theirs)).bitLength()
              <= Byte.SIZE * ours.length - bits;
    }
  }

  NoProxyList(String list) {
    all = list.equals("*");
    for (String entry : list.toLowerCase(Locale.ROOT).split("[,\\s]+", -1)) {
      String[] parts = entry.split("/", 2);
      InetAddress network = addressOf(parts[0]);
      if (network == null) {
        names.add(entry.replaceAll("^\\.|\\.$", ""));
      } else if (parts.length == 1) {
        subnets.add(new Prefix(network, Byte.SIZE * network.getAddress().length));
      } else if (parts[1].matches("\\d{1,3}")) {
        subnets.add(new Prefix(network, Integer.parseInt(parts[1])));
      }
    }
    names.removeIf(String::isEmpty);
  }

  /** Takes a host in lower case. A name is not looked up, so it is in no subnet. */
  boolean has(String host) {
    InetAddress address = addressOf(host);
    String dotted = "." + (host.endsWith(".") ? host.substring(0, host.length() - 1) : host);
    return all
        || (address == null
            ? names.stream().anyMatch(name -> dotted.endsWith("." + name))
            : subnets.stream().anyMatch(subnet -> subnet.has(address)));
  }

  private static @Nullable InetAddress addressOf(String text) {
    try {
      return NUMERIC.matcher(text).matches() ? InetAddress.ofLiteral(text) : null;
    } catch (IllegalArgumentException _) {
      return null;
    }
  }
}
