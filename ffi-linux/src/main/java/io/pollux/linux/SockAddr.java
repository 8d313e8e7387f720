package io.pollux.linux;

import java.io.IOException;
import java.net.Inet4Address;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.SocketAddress;
import java.net.SocketException;
import java.net.UnixDomainSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.channels.UnsupportedAddressTypeException;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Converts between the JDK's addresses and the kernel's, which are held as byte arrays: a quarter
 * of the heap that an {@link InetSocketAddress} takes. Both processors are little-endian.
 *
 * <pre>
 * struct sockaddr_in  { u16 family; be16 port; u8 addr[4]; u8 zero[8]; }
 * struct sockaddr_in6 { u16 family; be16 port; be32 flowinfo; u8 addr[16]; u32 scope_id; }
 * struct sockaddr_un  { u16 family; char path[108]; }
 * </pre>
 *
 * The array for {@code sockaddr_in} may leave out the padding. A Unix name is a path and a NUL, or
 * a NUL and an abstract name of exactly the remaining length, or nothing.
 */
public final class SockAddr {
  /** The size of {@code struct sockaddr_storage}. */
  public static final int MAX_BYTES = 128;

  static final int PORT = 2;
  static final int IN_ADDR = 4;
  static final int IN_ZERO = 8;
  static final int IN_BYTES = 16;
  static final int IN6_ADDR = 8;
  static final int IN6_SCOPE_ID = 24;

  /** The size of the larger IP address. */
  public static final int IN6_BYTES = 28;

  static final int UN_PATH = 2;
  static final int UN_BYTES = 110;
  private static final int UN_NAME_BYTES_MAX = UN_BYTES - UN_PATH - 1;

  private SockAddr() {}

  public static int family(byte[] address) {
    return address[0];
  }

  /** Returns zero for a Unix address. */
  public static int port(byte[] address) {
    return family(address) == Sockets.AF_UNIX
        ? 0
        : Short.toUnsignedInt(ByteBuffer.wrap(address).getShort(PORT));
  }

  /** Returns the address that names nothing in particular: a wildcard with port 0, or no name. */
  public static byte[] unspecified(int family) {
    byte[] address =
        new byte
            [family == Sockets.AF_UNIX ? UN_PATH : family == Sockets.AF_INET ? IN_ZERO : IN6_BYTES];
    address[0] = (byte) family;
    return address;
  }

  public static void setPort(byte[] address, int port) {
    address[PORT] = (byte) (port >> Byte.SIZE);
    address[PORT + 1] = (byte) port;
  }

  /** Returns the kernel's form of a resolved address. */
  public static byte[] encode(SocketAddress address) throws IOException {
    if (address instanceof UnixDomainSocketAddress unix) {
      return encodeUnix(unix.getPath().toString().getBytes(Platform.FILE_NAMES), UN_PATH);
    }
    if (!(address instanceof InetSocketAddress inet)) {
      throw new UnsupportedAddressTypeException();
    }
    if (inet.isUnresolved()) {
      throw new UnknownHostException(inet.getHostString() + " is not resolved to an IP address");
    }
    InetAddress host = inet.getAddress();
    ByteBuffer struct = ByteBuffer.allocate(host instanceof Inet4Address ? IN_ZERO : IN6_BYTES);
    struct.putShort(PORT, (short) inet.getPort()).order(ByteOrder.LITTLE_ENDIAN);
    if (host instanceof Inet6Address v6) {
      struct.putShort(0, (short) Sockets.AF_INET6).put(IN6_ADDR, v6.getAddress());
      struct.putInt(IN6_SCOPE_ID, v6.getScopeId());
    } else {
      struct.putShort(0, (short) Sockets.AF_INET).put(IN_ADDR, host.getAddress());
    }
    return struct.array();
  }

  public static byte[] encodeAbstract(byte[] name) throws SocketException {
    return encodeUnix(name, UN_PATH + 1);
  }

  private static byte[] encodeUnix(byte[] name, int offset) throws SocketException {
    if (name.length == 0 || name.length > UN_NAME_BYTES_MAX) {
      throw new SocketException(
          "a Unix socket's name must have 1 to %d bytes, and \"%s\" has %d"
              .formatted(UN_NAME_BYTES_MAX, Printable.of(name), name.length));
    }
    byte[] address = new byte[UN_PATH + name.length + 1];
    address[0] = Sockets.AF_UNIX;
    System.arraycopy(name, 0, address, offset, name.length);
    return address;
  }

  /** Returns the name without its leading NUL, or null if this is not an abstract Unix address. */
  public static byte @Nullable [] abstractName(byte[] address) {
    return family(address) == Sockets.AF_UNIX && address.length > UN_PATH && address[UN_PATH] == 0
        ? Arrays.copyOfRange(address, UN_PATH + 1, address.length)
        : null;
  }

  /**
   * Returns the JDK's form. An IPv4-mapped IPv6 address becomes IPv4, and a Unix address that is
   * not a path becomes the empty one.
   */
  public static SocketAddress decode(byte[] address) {
    if (family(address) == Sockets.AF_UNIX) {
      int end = UN_PATH;
      while (end < address.length && address[end] != 0) {
        end++;
      }
      return UnixDomainSocketAddress.of(
          new String(address, UN_PATH, end - UN_PATH, Platform.FILE_NAMES));
    }
    try {
      return new InetSocketAddress(decodeHost(address), port(address));
    } catch (UnknownHostException impossible) {
      throw new AssertionError("an address of 4 or 16 bytes was refused", impossible);
    }
  }

  private static InetAddress decodeHost(byte[] address) throws UnknownHostException {
    if (family(address) == Sockets.AF_INET) {
      return InetAddress.getByAddress(Arrays.copyOfRange(address, IN_ADDR, IN_ZERO));
    }
    byte[] host = Arrays.copyOfRange(address, IN6_ADDR, IN6_SCOPE_ID);
    int scope = ByteBuffer.wrap(address).order(ByteOrder.LITTLE_ENDIAN).getInt(IN6_SCOPE_ID);
    // Given a scope of zero, the JDK would print it as "%0".
    return scope == 0
        ? InetAddress.getByAddress(host)
        : Inet6Address.getByAddress(null, host, scope);
  }

  /**
   * Returns the address as people write it: {@code 127.0.0.1:80}, {@code [fe80::1%3]:80},
   * {@code @name}.
   */
  public static String describe(byte[] address) {
    if (family(address) == Sockets.AF_UNIX) {
      byte[] name = Arrays.copyOfRange(address, UN_PATH, address.length);
      if (name.length == 0) {
        return "an unnamed Unix socket";
      }
      return name[0] == 0
          ? "@" + Printable.of(Arrays.copyOfRange(name, 1, name.length))
          : Printable.of(Arrays.copyOf(name, name.length - 1));
    }
    InetSocketAddress inet = (InetSocketAddress) decode(address);
    String host = inet.getAddress().getHostAddress();
    return (inet.getAddress() instanceof Inet6Address ? "[" + host + "]" : host)
        + ":"
        + inet.getPort();
  }

  /** Copies an address out of native memory. */
  static byte[] copyOf(ByteBuffer memory, int offset, int length) {
    byte[] address = new byte[memory.get(offset) == Sockets.AF_INET ? IN_ZERO : length];
    memory.get(offset, address);
    return address;
  }

  /** Copies an address into native memory, and returns the struct's length. */
  static int put(ByteBuffer memory, int offset, byte[] address) {
    memory.put(offset, address);
    if (family(address) != Sockets.AF_INET) {
      return address.length;
    }
    memory.putLong(offset + IN_ZERO, 0);
    return IN_BYTES;
  }
}
