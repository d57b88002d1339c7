audit.allowance_reset: إعادة ضبط الرصيد المتاح
audit.trial_started: بدء تجربة مسودة
audit.trial_stopped: إيقاف تجربة مسودة
error.counters_unavailable: مخزن العدادات متوقف، فتعذّر حفظ إعادة الضبط. يُرجى إعادة المحاولة بعد عودته.
