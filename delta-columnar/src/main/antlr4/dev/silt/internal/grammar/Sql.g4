// Spark SQL's expressions, types and column definitions.
grammar Sql;

options { caseInsensitive = true; }

wholeExpression : expression EOF ;
wholeType : dataType EOF ;
wholeColumns : columnDefinition (',' columnDefinition)* EOF ;
wholeName : identifier ('.' identifier)* EOF ;

// AND and OR are lists, so that a long generated condition does not nest.
expression : conjunction (OR conjunction)* ;
conjunction : negation (AND negation)* ;
negation : (NOT | '!') negation | value predicate? ;

predicate
    : NOT? kind=BETWEEN value AND value
    | NOT? kind=IN candidates
    | NOT? kind=IN_CONSTANTS
    | NOT? kind=(LIKE | ILIKE) value (ESCAPE STRING)?
    | NOT? kind=RLIKE value
    | IS NOT? kind=(NULL | TRUE | FALSE | UNKNOWN)
    | IS NOT? kind=DISTINCT FROM value
    ;

value
    : primary                                                                    # simple
    | operator=('-' | '+' | '~') value                                           # unary
    | value operator=('*' | '/' | '%' | DIV) value                               # binary
    | value operator=('+' | '-' | '||') value                                    # binary
    | value operator='&' value                                                   # binary
    | value operator='^' value                                                   # binary
    | value operator='|' value                                                   # binary
    | value operator=('=' | '==' | '<>' | '!=' | '<' | '<=' | '>' | '>=' | '<=>') value # binary
    ;

primary
    : CASE subject=expression? (WHEN when+=expression THEN then+=expression)+
        (ELSE otherwise=expression)? END                                         # case
    | kind=(CAST | TRY_CAST) '(' expression AS dataType ')'                      # cast
    | EXTRACT '(' identifier FROM value ')'                                      # extract
    | INTERVAL ((amount+=intervalAmount unit+=IDENTIFIER)+ | STRING)             # interval
    | functionCall                                                               # call
    | identifier STRING                                                          # typedLiteral
    | (NULL | TRUE | FALSE)                                                      # keywordLiteral
    | NUMBER                                                                     # number
    | STRING+                                                                    # string
    | PARAMETER                                                                  # parameter
    | identifier                                                                 # name
    | parentheses                                                                # parenthesized
    | primary '.' identifier                                                     # member
    | primary '[' expression ']'                                                 # subscript
    | primary '::' dataType                                                      # shortCast
    ;

// The grammar of statements widens these three, for subqueries, aggregates and windows.
functionCall : identifier '(' (expression (',' expression)*)? ')' ;
parentheses : '(' expression ')' ;
candidates : '(' expression (',' expression)* ')' ;

intervalAmount : ('+' | '-')? (NUMBER | STRING) ;

dataType
    : ARRAY '<' dataType '>'                                                     # arrayType
    | MAP '<' dataType ',' dataType '>'                                          # mapType
    | STRUCT '<' columnDefinition (',' columnDefinition)* '>'                    # structType
    | IDENTIFIER ('(' NUMBER (',' NUMBER)? ')')?                                 # namedType
    ;

columnDefinition : identifier ':'? dataType columnOption* ;

columnOption
    : NOT NULL                                                                   # notNull
    | COMMENT STRING                                                             # comment
    | DEFAULT expression                                                         # defaultValue
    | GENERATED ALWAYS AS '(' expression ')'                                     # generated
    | GENERATED (ALWAYS | BY DEFAULT) AS IDENTITY
        ('(' (START WITH first=signed)? (INCREMENT BY step=signed)? ')')?        # identity
    ;

signed : ('+' | '-')? NUMBER ;

identifier
    : IDENTIFIER | QUOTED_IDENTIFIER
    | ALWAYS | ARRAY | BY | CAST | COMMENT | DEFAULT | DISTINCT | DIV | END | ESCAPE | EXTRACT | FROM
    | GENERATED | IDENTITY | ILIKE | INCREMENT | INTERVAL | LIKE | MAP | RLIKE | START | STRUCT
    | TRY_CAST | UNKNOWN | WITH
    ;

ALWAYS : 'ALWAYS' ;
AND : 'AND' ;
ARRAY : 'ARRAY' ;
AS : 'AS' ;
BETWEEN : 'BETWEEN' ;
BY : 'BY' ;
CASE : 'CASE' ;
CAST : 'CAST' ;
COMMENT : 'COMMENT' ;
DEFAULT : 'DEFAULT' ;
DISTINCT : 'DISTINCT' ;
DIV : 'DIV' ;
ELSE : 'ELSE' ;
END : 'END' ;
ESCAPE : 'ESCAPE' ;
EXTRACT : 'EXTRACT' ;
FALSE : 'FALSE' ;
FROM : 'FROM' ;
GENERATED : 'GENERATED' ;
IDENTITY : 'IDENTITY' ;
ILIKE : 'ILIKE' ;
IN : 'IN' ;
INCREMENT : 'INCREMENT' ;
INTERVAL : 'INTERVAL' ;
IS : 'IS' ;
LIKE : 'LIKE' ;
MAP : 'MAP' ;
NOT : 'NOT' ;
NULL : 'NULL' ;
OR : 'OR' ;
START : 'START' ;
STRUCT : 'STRUCT' ;
THEN : 'THEN' ;
TRUE : 'TRUE' ;
TRY_CAST : 'TRY_CAST' ;
UNKNOWN : 'UNKNOWN' ;
WHEN : 'WHEN' ;
WITH : 'WITH' ;
RLIKE : 'RLIKE' | 'REGEXP' ;

// Programs write such lists by the hundred thousand, and one token is many times faster to parse.
IN_CONSTANTS : 'IN' SPACE? '(' CONSTANT (',' CONSTANT)+ ')' ;
fragment CONSTANT : SPACE? ('-'? NUMBER | STRING) SPACE? ;
PARAMETER : '?' ;
STRING
    : '\'' (~['\\] | '\\' . | '\'\'')* '\''
    | '"' (~["\\] | '\\' . | '""')* '"'
    | 'R\'' ~'\''* '\''
    ;
NUMBER : ([0-9]+ ('.' [0-9]*)? | '.' [0-9]+) ('E' [+-]? [0-9]+)? ('L' | 'S' | 'Y' | 'F' | 'D' | 'BD')? ;
IDENTIFIER : [A-Z0-9_\u0080-\u{10FFFF}]+ ;
QUOTED_IDENTIFIER : '`' (~'`' | '``')* '`' ;
LINE_COMMENT : '--' ~[\r\n]* -> channel(HIDDEN) ;
BLOCK_COMMENT : '/*' .*? '*/' -> channel(HIDDEN) ;
SPACE : [ \t\r\n]+ -> channel(HIDDEN) ;
UNRECOGNIZED : . ;
