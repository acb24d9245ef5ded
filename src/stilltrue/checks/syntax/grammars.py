"""The tree-sitter grammar for each file ending, and what the grammars call their nodes.

The grammars share most node names, so each table serves all of them.
"""

from __future__ import annotations

import posixpath
from functools import cache
from importlib import import_module

from tree_sitter import Language, Parser

from stilltrue.checks.syntax.model import Kind

# Only the <script> elements of these are parsed.
COMPONENTS = (".vue", ".svelte", ".astro")
GRAMMARS = {
    ending: grammar
    for grammar, endings in {
        "bash.language": ".sh .bash",
        "c.language": ".c",
        "c_sharp.language": ".cs",
        "cpp.language": ".h .cc .cpp .cxx .hpp",
        "go.language": ".go",
        "java.language": ".java",
        "javascript.language": ".js .jsx .mjs .cjs",
        "json.language": ".json .jsonc",
        "kotlin.language": ".kt .kts",
        "php.language_php": ".php",
        "python.language": ".py .pyi",
        "ruby.language": ".rb",
        "rust.language": ".rs",
        "scala.language": ".scala",
        "swift.language": ".swift",
        "typescript.language_tsx": ".tsx",
        "typescript.language_typescript": f".ts .mts .cts {' '.join(COMPONENTS)}",
    }.items()
    for ending in endings.split()
}


def _names(listed: str) -> frozenset[str]:
    return frozenset(listed.split())


_DEFINING = {
    Kind.FUNCTION: """
        abstract_method_signature annotation_type_element_declaration delegate_declaration function_declaration
        function_definition function_expression function_item function_signature function_signature_item
        generator_function_declaration local_function_statement macro_definition method method_declaration
        method_definition method_elem method_signature preproc_function_def protocol_function_declaration
        singleton_method""",
    Kind.TYPE: """
        abstract_class_declaration alias_declaration annotation_type_declaration associated_type class
        class_declaration class_definition class_specifier enum_declaration enum_definition enum_item
        enum_specifier file_scoped_namespace_declaration interface_declaration internal_module mod_item module
        namespace_declaration namespace_definition object_declaration object_definition protocol_declaration
        record_declaration struct_declaration struct_item struct_specifier trait_declaration trait_definition
        trait_item type_alias type_alias_declaration type_alias_statement type_definition type_item type_spec
        typealias_declaration union_item union_specifier""",
    # What is around one of these decides whether it is a variable, a field or a local.
    Kind.VARIABLE: """
        assignment assignment_expression assignment_statement const_element const_item const_spec declaration
        field_declaration init_declarator let_declaration preproc_def property_declaration short_var_declaration
        static_item val_declaration val_definition var_definition var_spec variable_assignment variable_declarator""",
    Kind.FIELD: """
        array_element_initializer class_parameter enum_assignment enum_case enum_constant enum_entry
        enum_member_declaration enum_variant enumerator field_definition field_initializer keyed_element pair
        property_element property_promotion_parameter property_signature protocol_property_declaration
        public_field_definition simple_enum_case""",
    Kind.PARAMETER: """
        assignment_pattern default_parameter formal_parameter keyword_parameter optional_parameter
        optional_parameter_declaration parameter parameter_declaration required_parameter simple_parameter
        typed_default_parameter typed_parameter""",
    Kind.ARGUMENT: "argument keyword_argument value_argument",
}
KINDS = {node: kind for kind, nodes in _DEFINING.items() for node in nodes.split()}
# A bare name in one of these lists is defined by standing there.
LISTS = {
    "enum_body": Kind.FIELD,
    **dict.fromkeys(
        _names("formal_parameters lambda_parameters method_parameters parameters"), Kind.PARAMETER
    ),
}
NAME_FIELDS = ("name", "declarator", "left", "key", "pattern", "property", "field")
VALUE_FIELDS = ("value", "right", "default_value")
# These define nothing without a body, as in C's `struct point origin;`.
NEED_BODY = _names("class_specifier enum_specifier struct_specifier union_specifier")
# These have a name only if there are two parts, as in `f(limit = 3)`.
NEED_VALUE = _names("argument array_element_initializer value_argument")
# Each part of one of these is a name that is being defined.
PATTERNS = _names(
    """array_pattern dictionary_splat_pattern expression_list left_assignment_list list_splat_pattern
    literal_element multi_variable_declaration object_pattern pattern pattern_list reference_declarator
    rest_pattern setter tuple_pattern type value_argument_label variable_name"""
)
# The first part of one of these is the name.
HEADED = _names("generic_type variable_declaration")
# The last part of one of these is the name, and the first its owner.
QUALIFIED = _names(
    """attribute field_access field_expression member_access_expression member_expression navigation_expression
    qualified_identifier qualified_name scope_resolution scoped_identifier selector_expression subscript
    subscript_expression"""
)
LAMBDAS = _names(
    """anonymous_function arrow_function closure_expression constructor_declaration func_literal
    function_expression function_type generator_function init_declaration lambda lambda_expression lambda_literal"""
)
IMPORTS = _names(
    """import import_declaration import_from_statement import_statement namespace_use_declaration
    preproc_include use_declaration using_directive"""
)
STRINGS = _names(
    """encapsed_string heredoc heredoc_body interpolated_string_expression interpreted_string_literal
    line_string_literal multi_line_string_literal multiline_string_literal raw_string raw_string_literal regex
    string string_literal template_string verbatim_string_literal"""
)
INTERPOLATIONS = _names(
    """command_substitution expansion interpolated_expression interpolation simple_expansion
    template_substitution"""
)
# A value keeps its meaning inside one of these.
WRAPPERS = _names(
    """as_expression equals_value_clause expression_list literal_element parenthesized_expression
    satisfies_expression"""
)
# The grammar leaves the inside of these unread, though a macro can define anything.
UNREAD = _names("ERROR preproc_arg token_tree")


def ending_of(language: str) -> str:
    """For the label of a fence, such as "python" or "py". Empty if no grammar reads it."""
    endings = (end for end, grammar in GRAMMARS.items() if language in (end[1:], grammar.partition(".")[0]))
    return max(endings, key=lambda ending: ending in (".py", ".ts"), default="")


def parser_for(path: str) -> Parser | None:
    grammar = GRAMMARS.get(posixpath.splitext(path)[1])
    return _load(grammar) if grammar else None


@cache
def _load(grammar: str) -> Parser | None:
    package, function = grammar.split(".")
    try:
        module = import_module(f"tree_sitter_{package}")
    except ModuleNotFoundError:  # pyproject.toml leaves a grammar out where its wheel cannot load
        return None
    return Parser(Language(getattr(module, function)()))
