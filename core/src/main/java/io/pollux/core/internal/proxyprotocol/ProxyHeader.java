package io.pollux.core.internal.proxyprotocol;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.ProtocolException;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Parses one header of version 1 or 2, a byte at a time, so that it takes none that follow. */
public final class ProxyHeader {
  private static final byte[] TEXT_START = "PROXY ".getBytes(ISO_8859_1);
  private static final byte[] BINARY_START = "\r\n\r\n\0\r\nQUIT\n".getBytes(ISO_8859_1);
  private static final int TEXT_BYTES_MAX = 107;
  private static final int BINARY_FIXED_BYTES = 16;
  private static final int LOCAL = 0x20;
  private static final int PROXY = 0x21;
  private static final int TCP4 = 0x11;
  private static final int TCP6 = 0x21;

  // The last family and the last transport that are defined.
  private static final int AF_UNIX = 3;
  private static final int DGRAM = 2;
  private static final Pattern LINE =
      Pattern.compile(
          "PROXY (?:TCP4((?: \\d{1,3}(?:\\.\\d{1,3}){3}){2})|TCP6((?: [\\p{XDigit}.]*:[\\p{XDigit}:.]+){2})) (\\d{1,5}) (\\d{1,5})\r\n");

  /** A leading zero could be read as octal. Only a group of an IPv6 address may have one. */
  private static final Pattern FORBIDDEN_NUMBER =
      Pattern.compile("[ .]0\\d+[ .\r]|:0\\d+\\.|\\p{XDigit}{5}:|:\\p{XDigit}{5}");

  private static final Pattern UNKNOWN = Pattern.compile("(?s)PROXY UNKNOWN( .*)?\r\n");

  /** Extensions past this are skipped. */
  private final ByteBuffer kept = ByteBuffer.allocate(TEXT_BYTES_MAX);

  private int size;
  private @Nullable Ends ends;

  /** The two ends of the connection that the balancer accepted. */
  public record Ends(InetSocketAddress client, InetSocketAddress server) {}

  /** Returns null if the whole header named none, as that of a health check does. */
  public @Nullable Ends ends() {
    return ends;
  }

  /** Returns true if that was the last byte. */
  public boolean add(byte next) throws ProtocolException {
    if (kept.hasRemaining()) {
      kept.put(next);
    }
    boolean isText = kept.get(0) == TEXT_START[0];
    byte[] start = isText ? TEXT_START : BINARY_START;
    if (size < start.length && next != start[size]) {
      throw new ProtocolException("the connection did not begin with a PROXY header");
    }
    size++;
    try {
      return isText ? endsText(next) : endsBinary();
    } catch (IllegalArgumentException | UnknownHostException e) {
      throw new ProtocolException("a PROXY header has a bad address: " + e.getMessage());
    }
  }

  private boolean endsText(byte last) throws ProtocolException {
    if (last != '\n') {
      if (size == TEXT_BYTES_MAX) {
        throw new ProtocolException("a PROXY line is longer than 107 bytes");
      }
      return false;
    }
    String line = ISO_8859_1.decode(kept.slice(0, size)).toString();
    Matcher parts = LINE.matcher(line);
    if (parts.matches() && !FORBIDDEN_NUMBER.matcher(line).find()) {
      String[] hosts = parts.group(parts.group(1) == null ? 2 : 1).split(" ", -1);
      ends =
          new Ends(
              new InetSocketAddress(
                  InetAddress.ofLiteral(hosts[1]), Integer.parseInt(parts.group(3))),
              new InetSocketAddress(
                  InetAddress.ofLiteral(hosts[2]), Integer.parseInt(parts.group(4))));
    } else if (!UNKNOWN.matcher(line).matches()) {
      throw new ProtocolException("a PROXY line is malformed");
    }
    return true;
  }

  private boolean endsBinary() throws ProtocolException, UnknownHostException {
    if (size < BINARY_FIXED_BYTES) {
      return false;
    }
    int command = kept.get(12);
    int length = kept.getChar(14);
    int hostBytes = command == LOCAL ? 0 : kept.get(13) == TCP4 ? 4 : kept.get(13) == TCP6 ? 16 : 0;
    if (command != LOCAL && command != PROXY) {
      throw new ProtocolException("a PROXY header has an unknown version or command");
    }
    int protocol = Byte.toUnsignedInt(kept.get(13));
    if (command == PROXY && (protocol >> 4 > AF_UNIX || (protocol & 0xf) > DGRAM)) {
      throw new ProtocolException("a PROXY header has an unknown family or transport");
    }
    if (hostBytes > 0 && length < 2 * hostBytes + 4) {
      throw new ProtocolException("a PROXY header is too short for its addresses");
    }
    if (size < BINARY_FIXED_BYTES + length) {
      return false;
    }
    if (hostBytes > 0) {
      ends = new Ends(endAt(0, hostBytes), endAt(1, hostBytes));
    }
    return true;
  }

  private InetSocketAddress endAt(int index, int hostBytes) throws UnknownHostException {
    byte[] host = new byte[hostBytes];
    kept.get(BINARY_FIXED_BYTES + index * hostBytes, host);
    return new InetSocketAddress(
        InetAddress.getByAddress(host),
        kept.getChar(BINARY_FIXED_BYTES + 2 * hostBytes + 2 * index));
  }
}
