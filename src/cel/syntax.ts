// Reads and builds the parser's syntax trees.
import type { parse } from '@bufbuild/cel';

export type Expr = ReturnType<typeof parse>['expr'];

export function call(name: string, ...args: Expr[]): Expr {
  return node({ case: 'callExpr', value: { $typeName: 'cel.expr.Expr.Call', function: name, args } });
}

export function literal(value: string): Expr {
  const constantKind = { case: 'stringValue', value } as const;
  return node({ case: 'constExpr', value: { $typeName: 'cel.expr.Constant', constantKind } });
}

export function node(exprKind: Expr['exprKind']): Expr {
  return { $typeName: 'cel.expr.Expr', id: 0n, exprKind };
}

export function nameOf(expr: Expr | undefined): string | undefined {
  return expr?.exprKind.case === 'identExpr' ? expr.exprKind.value.name : undefined;
}

export function argumentsOf(name: string, { exprKind }: Expr): Expr[] | undefined {
  return exprKind.case === 'callExpr' && exprKind.value.function === name ? exprKind.value.args : undefined;
}

/** Replaces each node for which `change` gives another, from the leaves up. */
export function rewrite(expr: Expr, change: (expr: Expr) => Expr | undefined): Expr {
  for (const child of childrenOf(expr)) rewrite(child, change);
  return Object.assign(expr, change({ ...expr }));
}

export function childrenOf({ exprKind: { case: kind, value } }: Expr): Expr[] {
  switch (kind) {
    case 'selectExpr':
      return [value.operand!];
    case 'callExpr':
      return value.target ? [value.target, ...value.args] : value.args;
    case 'listExpr':
      return value.elements;
    case 'structExpr':
      return value.entries.flatMap(({ keyKind, value: item }) =>
        keyKind.case === 'mapKey' ? [keyKind.value, item!] : [item!],
      );
    case 'comprehensionExpr':
      return [value.iterRange!, value.accuInit!, value.loopCondition!, value.loopStep!, value.result!];
    default:
      return [];
  }
}
