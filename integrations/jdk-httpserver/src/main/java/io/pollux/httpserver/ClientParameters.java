package io.pollux.httpserver;

import com.sun.net.httpserver.HttpsConfigurator;
import com.sun.net.httpserver.HttpsParameters;
import io.pollux.core.ServerTls;
import java.net.InetSocketAddress;
import javax.net.ssl.SSLParameters;
import org.jspecify.annotations.Nullable;

/** What a configurator asks for one connection. */
final class ClientParameters extends HttpsParameters {
  private final HttpsConfigurator configurator;
  private final InetSocketAddress client;
  private @Nullable SSLParameters asked;

  private ClientParameters(HttpsConfigurator configurator, InetSocketAddress client) {
    this.configurator = configurator;
    this.client = client;
  }

  static ServerTls tlsOf(HttpsConfigurator configurator) {
    return ServerTls.builder(configurator.getSSLContext())
        .parametersByClient(
            (client, parameters) -> {
              ClientParameters own = new ClientParameters(configurator, (InetSocketAddress) client);
              configurator.configure(own);
              copy(own.asked == null ? own.fromSetters() : own.asked, parameters);
            })
        .build();
  }

  @Override
  public HttpsConfigurator getHttpsConfigurator() {
    return configurator;
  }

  @Override
  public InetSocketAddress getClientAddress() {
    return client;
  }

  @Override
  public void setSSLParameters(@Nullable SSLParameters parameters) {
    asked = parameters;
  }

  @SuppressWarnings("deprecation") // since JDK 23, and programs still call the setters
  private SSLParameters fromSetters() {
    SSLParameters parameters = new SSLParameters(getCipherSuites(), getProtocols());
    setClientAuth(parameters, getNeedClientAuth(), getWantClientAuth());
    return parameters;
  }

  /** An engine keeps what it has wherever these are null. */
  private static void copy(SSLParameters from, SSLParameters to) {
    to.setCipherSuites(from.getCipherSuites());
    to.setProtocols(from.getProtocols());
    to.setSignatureSchemes(from.getSignatureSchemes());
    to.setNamedGroups(from.getNamedGroups());
    to.setSNIMatchers(from.getSNIMatchers());
    to.setAlgorithmConstraints(from.getAlgorithmConstraints());
    to.setEndpointIdentificationAlgorithm(from.getEndpointIdentificationAlgorithm());
    to.setApplicationProtocols(from.getApplicationProtocols());
    to.setUseCipherSuitesOrder(from.getUseCipherSuitesOrder());
    to.setMaximumPacketSize(from.getMaximumPacketSize());
    setClientAuth(to, from.getNeedClientAuth(), from.getWantClientAuth());
  }

  /** Each of the two setters undoes the other. */
  private static void setClientAuth(SSLParameters parameters, boolean need, boolean want) {
    if (need) {
      parameters.setNeedClientAuth(true);
    } else {
      parameters.setWantClientAuth(want);
    }
  }
}
