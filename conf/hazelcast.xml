<?xml version="1.0" encoding="UTF-8"?>
<!--
  For a plain Vert.x node, without Corral, that joins the cluster of conf/node.yaml to use the event
  bus. It has the same effect as CorralCluster.hazelcastConfig. Corral's own nodes do not read it.

  Use the nodes' version of Hazelcast: add com.hazelcast:hazelcast:5.7.0 to your dependencies.

  1. Set cluster-name to the nodes' cluster.name, which defaults to their namespace.
  2. Set port to a free one, and list the nodes as members.
  3. Off loopback, set hazelcast.local.localAddress to this machine's private address.
  4. Start the JVM with -Dvertx.hazelcast.config=conf/hazelcast.xml, or put this file on the
     classpath as cluster.xml. Check the path: without the file, Vert.x falls back on multicast.
     Hazelcast's port has no TLS and no authentication, so the network must be private.
  5. Bind the event bus to the same address:

       VertxOptions options = new VertxOptions();
       options.getEventBusOptions().setHost("127.0.0.1");
       Vertx.builder().with(options).withClusterManager(new HazelcastClusterManager()).buildClustered();

  6. If the nodes have cluster.tls, give the bus a certificate from their authority first:

       options.getEventBusOptions().setSsl(true).setTrustAll(false).setClientAuth(ClientAuth.REQUIRED)
           .setKeyCertOptions(new PemKeyCertOptions().setCertPath("bus.crt").setKeyPath("bus.key"))
           .setTrustOptions(new PemTrustOptions().addCertPath("ca.crt"));

  A member below stands for one address. If the nodes use cluster.dns, name some of them here.
-->
<hazelcast xmlns="http://www.hazelcast.com/schema/config"
           xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
           xsi:schemaLocation="http://www.hazelcast.com/schema/config
                               https://www.hazelcast.com/schema/config/hazelcast-config-5.7.xsd">
  <cluster-name>shop</cluster-name>

  <properties>
    <property name="hazelcast.phone.home.enabled">false</property>
    <!-- Listen on this address only. Hazelcast does not authenticate its peers. -->
    <property name="hazelcast.local.localAddress">127.0.0.1</property>
    <property name="hazelcast.socket.bind.any">false</property>
    <!-- Drop a frozen member, and take it back, in seconds rather than minutes. -->
    <property name="hazelcast.heartbeat.interval.seconds">1</property>
    <property name="hazelcast.max.no.heartbeat.seconds">5</property>
    <property name="hazelcast.merge.first.run.delay.seconds">5</property>
    <property name="hazelcast.merge.next.run.delay.seconds">5</property>
    <property name="hazelcast.wait.seconds.before.join">0</property>
    <!-- Closing Vert.x leaves the cluster, after the verticles have finished with the bus. -->
    <property name="hazelcast.shutdownhook.enabled">false</property>
  </properties>

  <!-- With no endpoint for clients, the member refuses them. -->
  <advanced-network enabled="true">
    <member-server-socket-endpoint-config>
      <port auto-increment="false">5704</port>
    </member-server-socket-endpoint-config>
    <join>
      <multicast enabled="false"/>
      <!-- It would probe cloud metadata addresses. -->
      <auto-detection enabled="false"/>
      <tcp-ip enabled="true">
        <member>127.0.0.1:5701</member>
        <member>127.0.0.1:5702</member>
        <member>127.0.0.1:5703</member>
      </tcp-ip>
    </join>
  </advanced-network>

  <serialization>
    <!-- What a member may deserialize. Add any Serializable class that you keep in a shared map. -->
    <java-serialization-filter defaults-disabled="true">
      <blacklist>
        <prefix>com.hazelcast.shaded.</prefix>
      </blacklist>
      <whitelist>
        <class>java.lang.invoke.SerializedLambda</class>
        <class>io.vertx.spi.cluster.hazelcast.impl.HazelcastCounter</class>
        <package>java.io</package>
        <package>java.lang</package>
        <package>java.math</package>
        <package>java.time</package>
        <package>java.util</package>
        <package>java.util.concurrent</package>
        <prefix>com.hazelcast.</prefix>
        <prefix>[</prefix>
      </whitelist>
    </java-serialization-filter>
    <!-- It fills the fields of no other class by reflection. -->
    <compact-serialization>
      <zero-config-filter defaults-disabled="true">
        <whitelist/>
      </zero-config-filter>
    </compact-serialization>
  </serialization>

  <!-- The event bus's subscriptions are a set for each address. -->
  <multimap name="__vertx.subs">
    <value-collection-type>SET</value-collection-type>
  </multimap>
</hazelcast>
