package io.pollux.linux;

import static java.lang.foreign.ValueLayout.ADDRESS;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_INT;

import java.lang.foreign.Arena;
import java.lang.foreign.FunctionDescriptor;
import java.lang.foreign.Linker;
import java.lang.foreign.MemorySegment;
import java.lang.invoke.MethodHandle;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.ArrayList;
import java.util.List;

/**
 * getaddrinfo(3). Its struct is the same in glibc and musl, on both processors.
 *
 * <pre>
 * struct addrinfo { int flags, family, socktype, protocol; socklen_t addrlen;
 *                   struct sockaddr *addr; char *canonname; struct addrinfo *next; }
 * </pre>
 */
@SuppressWarnings("restricted")
public final class AddrInfo {
  private static final int SOCKTYPE = 8;
  private static final int ADDRLEN = 16;
  private static final int ADDR = 24;
  private static final int NEXT = 40;
  private static final int BYTES = 48;

  private static final MethodHandle GET =
      link("getaddrinfo", FunctionDescriptor.of(JAVA_INT, ADDRESS, ADDRESS, ADDRESS, ADDRESS));
  private static final MethodHandle FREE = link("freeaddrinfo", FunctionDescriptor.ofVoid(ADDRESS));
  private static final MethodHandle DESCRIBE =
      link("gai_strerror", FunctionDescriptor.of(ADDRESS, JAVA_INT));

  private AddrInfo() {}

  /** Returns a host's addresses. It blocks, and heeds no interrupt. */
  public static List<InetAddress> of(String host) throws UnknownHostException {
    if (host.indexOf(0) >= 0) {
      throw new UnknownHostException("a host's name cannot hold a NUL");
    }
    try (Arena arena = Arena.ofConfined()) {
      MemorySegment hints = arena.allocate(BYTES, Long.BYTES);
      hints.set(JAVA_INT, SOCKTYPE, Sockets.SOCK_STREAM);
      MemorySegment answer = arena.allocate(ADDRESS);
      int error =
          (int) GET.invokeExact(arena.allocateFrom(host), MemorySegment.NULL, hints, answer);
      if (error != 0) {
        MemorySegment text = (MemorySegment) DESCRIBE.invokeExact(error);
        throw new UnknownHostException(host + ": " + text.reinterpret(Long.MAX_VALUE).getString(0));
      }
      MemorySegment first = answer.get(ADDRESS, 0);
      try {
        return addressesFrom(first);
      } finally {
        FREE.invokeExact(first);
      }
    } catch (UnknownHostException | RuntimeException | Error expected) {
      throw expected;
    } catch (Throwable impossible) {
      throw new AssertionError("getaddrinfo binding", impossible);
    }
  }

  private static List<InetAddress> addressesFrom(MemorySegment first) {
    List<InetAddress> addresses = new ArrayList<>();
    for (MemorySegment next = first; next.address() != 0; ) {
      MemorySegment entry = next.reinterpret(BYTES);
      byte[] address =
          entry.get(ADDRESS, ADDR).reinterpret(entry.get(JAVA_INT, ADDRLEN)).toArray(JAVA_BYTE);
      addresses.add(((InetSocketAddress) SockAddr.decode(address)).getAddress());
      next = entry.get(ADDRESS, NEXT);
    }
    return addresses;
  }

  private static MethodHandle link(String name, FunctionDescriptor signature) {
    Linker linker = Linker.nativeLinker();
    return linker.downcallHandle(linker.defaultLookup().find(name).orElseThrow(), signature);
  }
}
