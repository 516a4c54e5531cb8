<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>walsim</groupId>
    <artifactId>walsim-parent</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>
  <artifactId>walsim-sql</artifactId>
  <description>The SQL parser and executor.</description>

  <dependencies>
    <dependency>
      <groupId>walsim</groupId>
      <artifactId>walsim-logical</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>walsim</groupId>
      <artifactId>walsim-wal</artifactId>
      <version>${project.version}</version>
      <type>test-jar</type>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
