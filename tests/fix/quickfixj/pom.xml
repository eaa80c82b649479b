<!-- QuickFIX/J, for Trader.java. -->
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>pitside</groupId>
  <artifactId>quickfixj-trader</artifactId>
  <version>1</version>
  <dependencies>
    <dependency>
      <groupId>org.quickfixj</groupId>
      <artifactId>quickfixj-core</artifactId>
      <version>2.3.1</version>
    </dependency>
    <dependency>
      <groupId>org.quickfixj</groupId>
      <artifactId>quickfixj-messages-fix44</artifactId>
      <version>2.3.1</version>
    </dependency>
  </dependencies>
</project>
