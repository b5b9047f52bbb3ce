"""Reads and writes one entry of a contiguous array in a few instructions. Numba's general way writes some thirty."""

from typing import Any

from numba.core import ir, lowering, typed_passes, types
from numba.core.compiler_machinery import register_pass


class _Lowering(lowering.Lower):
    def lower_expr(self, kind: Any, expression: Any) -> Any:
        if expression.op in ("getitem", "static_getitem"):
            index = expression.index if expression.op == "getitem" else expression.index_var
            if place := self._entry(expression.value, index):
                entry = self.typeof(expression.value.name).dtype
                return self.context.cast(
                    self.builder, self.context.unpack_value(self.builder, entry, place), entry, kind
                )
        return super().lower_expr(kind, expression)

    def lower_inst(self, statement: Any) -> Any:
        if isinstance(statement, ir.SetItem | ir.StaticSetItem):
            index = statement.index if isinstance(statement, ir.SetItem) else statement.index_var
            if place := self._entry(statement.target, index):
                entry = self.typeof(statement.target.name).dtype
                return self.context.pack_value(self.builder, entry, self._cast_var(statement.value, entry), place)
        return super().lower_inst(statement)

    def _entry(self, array: Any, index: Any) -> Any:
        """Its address; None for a slice, a row, or in checked kernels."""
        kind, builder = self.typeof(array.name), self.builder
        if index is None or not isinstance(kind, types.Array) or kind.layout != "C" or self.context.enable_boundscheck:
            return None
        is_tuple = isinstance(index_kind := self.typeof(index.name), types.BaseTuple)
        parts = list(index_kind) if is_tuple else [index_kind]
        if len(parts) != kind.ndim or not all(isinstance(part, types.Integer) for part in parts):
            return None
        view, given, offset = self.loadvar(array.name), self.loadvar(index.name), None
        fields = self.context.data_model_manager[kind]
        for axis, part in enumerate(parts):
            at = self.context.cast(builder, builder.extract_value(given, axis) if is_tuple else given, part, types.intp)
            extent = builder.extract_value(view, [fields.get_field_position("shape"), axis])
            if part.signed and getattr(part, "literal_value", -1) < 0:  # it may count from the end
                at = builder.select(builder.icmp_signed("<", at, at.type(0)), builder.add(at, extent), at)
            offset = at if offset is None else builder.add(builder.mul(offset, extent), at)
        return builder.gep(builder.extract_value(view, fields.get_field_position("data")), [offset])


@register_pass(mutates_CFG=True, analysis_only=False)
class KernelLowering(typed_passes.NativeLowering):
    _name, lowering_class = "kernel_lowering", _Lowering
