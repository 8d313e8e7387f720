package io.pollux.core.internal.control;

import static io.pollux.core.internal.sys.Sys.SYSTEM;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.InetAddress;
import java.net.StandardProtocolFamily;
import java.net.spi.InetAddressResolverProvider;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.ServiceLoader;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A resolver that looks names up where the JDK would, but past its cache, which it has no way to
 * skip.
 */
public final class UncachedNames {
  private static final @Nullable String HOSTS_FILE = System.getProperty("jdk.net.hosts.file");

  /** Only the JDK can set a provider up, so its answers cannot be had past the cache. */
  private static final boolean HAS_PROVIDER =
      ServiceLoader.load(InetAddressResolverProvider.class).stream().findAny().isPresent();

  private static final boolean HAS_IPV6 = hasIpv6();

  private UncachedNames() {}

  /** Any thread that may block. */
  public static List<InetAddress> resolve(String host) throws IOException {
    if (HOSTS_FILE == null && HAS_PROVIDER) {
      return List.of(InetAddress.getAllByName(host));
    }
    List<InetAddress> found = HOSTS_FILE == null ? SYSTEM.resolve(host) : listed(host, HOSTS_FILE);
    return found.stream().filter(ip -> HAS_IPV6 || ip instanceof Inet4Address).distinct().toList();
  }

  private static List<InetAddress> listed(String host, String file) throws IOException {
    List<InetAddress> found = new ArrayList<>();
    for (String line : Files.readAllLines(Path.of(file), ISO_8859_1)) {
      String[] words = line.split("#", 2)[0].trim().split("\\s+", -1);
      if (Stream.of(words).skip(1).anyMatch(host::equalsIgnoreCase)) {
        try {
          found.add(InetAddress.ofLiteral(words[0]));
        } catch (IllegalArgumentException _) {
          // The JDK passes over such a line too.
        }
      }
    }
    return found;
  }

  /** It is false also under {@code java.net.preferIPv4Stack}. */
  private static boolean hasIpv6() {
    try {
      SocketChannel.open(StandardProtocolFamily.INET6).close();
      return true;
    } catch (UnsupportedOperationException _) {
      return false;
    } catch (IOException _) {
      return true; // the JDK asks the kernel only for a family that it has
    }
  }
}
