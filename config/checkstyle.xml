<?xml version="1.0"?>
<!DOCTYPE module PUBLIC "-//Checkstyle//DTD Checkstyle Configuration 1.3//EN"
  "https://checkstyle.org/dtds/configuration_1_3.dtd">
<!-- Layout is the formatter's job; these checks look for mistakes and for names that say nothing. -->
<module name="Checker">
  <module name="BeforeExecutionExclusionFileFilter">
    <property name="fileNamePattern" value="module-info\.java$"/>
  </module>
  <module name="FileLength"><property name="max" value="500"/></module>
  <module name="TreeWalker">
    <module name="AvoidStarImport"/>
    <module name="UnusedImports"/>
    <module name="UnusedLocalVariable"/>
    <module name="NeedBraces"/>
    <module name="EmptyStatement"/>
    <module name="EmptyCatchBlock"/>
    <module name="EqualsHashCode"/>
    <module name="FallThrough"/>
    <module name="StringLiteralEquality"/>
    <module name="SimplifyBooleanExpression"/>
    <module name="ModifierOrder"/>
    <module name="UpperEll"/>
    <module name="OneTopLevelClass"/>
    <module name="TodoComment"><property name="format" value="\b(TODO|FIXME)\b"/></module>
    <module name="TypeName">
      <property name="format" value="^(?!.*(Utils?|Manager|Helper|Impl)$)[A-Z][a-zA-Z0-9]*$"/>
    </module>
    <module name="MissingJavadocType"/>
  </module>
</module>
